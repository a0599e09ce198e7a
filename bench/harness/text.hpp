// Formatted text and CSV files.
#pragma once

#include <fstream>
#include <string>
#include <vector>

namespace pitchcopy::bench {

__attribute__((format(printf, 1, 2))) std::string formatted(const char *format, ...);

// Each line is flushed, so that a run that is cut short keeps its results.
class CsvFile {
public:
    // An empty path discards the lines, and "-" is standard output.
    explicit CsvFile(std::string path);
    void write(const std::vector<std::string> &fields);

private:
    std::string path_;
    std::ofstream file_;
};

} // namespace pitchcopy::bench
