#include "harness/text.hpp"

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <iomanip>
#include <iostream>
#include <system_error>

namespace pitchcopy::bench {

std::string formatted(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text;
}

CsvFile::CsvFile(std::string path) : path_(std::move(path)) {
    if (path_.empty() || path_ == "-")
        return;
    file_.open(path_);
    if (!file_)
        throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

void CsvFile::write(const std::vector<std::string> &fields) {
    if (path_.empty())
        return;
    std::ostream &out = path_ == "-" ? std::cout : file_;
    const char *separator = "";
    for (const std::string &field : fields) {
        out << separator;
        if (field.find_first_of(",\"\n") == std::string::npos)
            out << field;
        else
            out << std::quoted(field, '"', '"');
        separator = ",";
    }
    if (!(out << '\n' << std::flush))
        throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

} // namespace pitchcopy::bench
