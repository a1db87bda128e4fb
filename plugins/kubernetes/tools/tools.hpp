// The tools that read. They are given a `cluster`, which can do nothing else.
#pragma once

#include "cluster/target.hpp"

#include <belay/answer.hpp>
#include <belay/call.hpp>

namespace belay::kubernetes {

struct read_tool {
    std::string name;
    std::string description;
    std::string input_schema;
    std::function<reading<std::string>(cluster& source, const json::value& input)> run;

    /// If it is set and gives a result, `run` is not called. It can use the session's state.
    std::function<std::optional<tool_result>(tool_call&)> run_first{};
};

struct engine_options;

/// scan_namespace and validate_diagnosis.
std::vector<read_tool> diagnosis_tools(const engine_options& options);

/// The tools that show objects, events and logs.
std::vector<read_tool> read_tools();

/// If there is no such pod, the error lists the pods whose names start with the given one.
reading<json::value> fetch_object(cluster& source, const target& subject);

/// The schema of an input that has `namespace`, and these other properties.
std::string input_schema(std::string_view properties, std::string_view required);

} // namespace belay::kubernetes
