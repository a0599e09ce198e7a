// The subcommands, in the order of the help. SUBCOMMAND(name, summary) stands for the function
// name_subcommand, which name.cpp defines.
SUBCOMMAND(run, "Run a program, and speed up its slow CUDA copies")
SUBCOMMAND(info, "Show the version, the back ends, their drivers and the devices")
SUBCOMMAND(explain, "Show a copy's layout and route, or why it is refused")
SUBCOMMAND(bench, "Time and verify copies beside the driver's")
SUBCOMMAND(mock, "Run a program on the mock CUDA driver and runtime, with no GPU")
