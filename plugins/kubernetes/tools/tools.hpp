// The tools that read. They are given a `cluster`, which can do nothing else.
#pragma once

#include "cluster/cluster.hpp"

namespace belay::kubernetes {

struct read_tool {
    std::string name;
    std::string description;
    std::string input_schema;
    reading<std::string> (*run)(cluster& source, const json::value& input);
};

std::vector<read_tool> read_tools();

/// The schema of an input that has `namespace`, and these other properties.
std::string input_schema(std::string_view properties, std::string_view required);

} // namespace belay::kubernetes
