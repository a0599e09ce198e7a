# Has the C compiler check each expression's value, and returns its complaints.
function disagreements(facts)
    source = "#include <pitchcopy.h>\n"
    for (c, value) in facts
        source *= "_Static_assert($c == $(UInt64(value))u, \"$c is $value in Julia\");\n"
    end
    compiler = `sh -c 'cc $(pkg-config --cflags pitchcopy) -fsyntax-only -x c - 2>&1'`
    return read(pipeline(ignorestatus(compiler); stdin = IOBuffer(source)), String)
end

@testset "structs and constants match the header" begin
    declared(prefix) = filter(startswith(prefix), string.(names(PitchCopy; all = true)))
    value(name) = getfield(PitchCopy, Symbol(name))
    @test length(declared("pc_")) == 7 && "PC_MAX_RANK" in declared("PC_")

    facts = Any[name => value(name) for name in declared("PC_")]
    for (number, status) in enumerate(PitchCopy.STATUSES)
        push!(facts, "PC_ERR_" * uppercase(string(status)) => number)
    end
    for name in declared("pc_")
        type = value(name)
        push!(facts, "sizeof($name)" => sizeof(type))
        for (i, field) in enumerate(fieldnames(type))
            push!(facts, "offsetof($name, $field)" => fieldoffset(type, i))
            push!(facts, "sizeof((($name *)0)->$field)" => sizeof(fieldtype(type, i)))
        end
    end
    @test disagreements(facts) == ""
    @test occursin("PC_OK is 1 in Julia", disagreements(["PC_OK" => 1]))
end
