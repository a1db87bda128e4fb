// Shows a Jupyter notebook's code without the bulk of its outputs. The lines stay those of the
// file, so that their numbers are true and edit_file finds their text.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace belay::files {

inline bool is_notebook(const std::filesystem::path& file) {
    return file.extension() == ".ipynb";
}

/// Ends the text that stands for an image.
inline constexpr std::string_view omitted_data_mark = " bytes of encoded data left out]";

/// Takes every line of the file, in order.
class notebook_filter {
public:
    /// The line without encoded data. Nothing if it belongs to an output that has reached its size
    /// limit.
    std::optional<std::string> filter(std::string_view line);

    /// No further line of the current output is left out.
    void show_whole_output() { is_output_wanted_ = output_depth_.has_value(); }

private:
    void read_punctuation(char mark);

    int depth_ = 0;
    bool follows_output_key_ = false;
    std::optional<int> output_depth_; // Set inside a cell's `outputs` or `attachments`.
    std::size_t output_bytes_ = 0;
    bool is_output_wanted_ = false;
};

} // namespace belay::files
