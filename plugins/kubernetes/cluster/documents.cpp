#include "cluster/documents.hpp"

#include "cluster/object.hpp"
#include "support/fs/file.hpp"
#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/text/encoding.hpp"
#include "support/text/text.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <array>
#include <istream>
#include <map>

namespace belay::kubernetes {
namespace {

/// The memory limit for copies of anchored values, and again for the expansions of aliases.
constexpr std::size_t max_copied_bytes = std::size_t{16} << 20;

/// yaml-cpp queues a token for each of `[{,` until it knows whether a collection is a key.
constexpr std::size_t max_queued_tokens = 100'000;

/// Feeds the parser, and stops it if it reads far ahead of its events or the call is cancelled.
class yaml_input : public std::streambuf {
public:
    yaml_input(std::string_view text, std::stop_token stop) : rest_(text), stop_(std::move(stop)) {}

    void note_event() { queued_ = 0; }

private:
    int_type underflow() override {
        if (stop_.stop_requested())
            throw std::runtime_error("the call was cancelled");
        if (queued_ > max_queued_tokens)
            throw std::runtime_error("it is nested too deeply, or a [...] or {...} is too long");
        if (rest_.empty())
            return traits_type::eof();
        const std::size_t size = rest_.copy(block_.data(), block_.size());
        queued_ +=
            static_cast<std::size_t>(std::ranges::count_if(rest_.substr(0, size), [](char byte) {
                return byte == '[' || byte == '{' || byte == ',';
            }));
        rest_.remove_prefix(size);
        setg(block_.data(), block_.data(), block_.data() + size);
        return traits_type::to_int_type(block_.front());
    }

    std::string_view rest_;
    std::stop_token stop_;
    std::array<char, 4096> block_{};
    std::size_t queued_ = 0;
};

/// What an unquoted scalar means.
json::value parse_plain_scalar(const std::string& text) {
    if (text == "true" || text == "false")
        return text == "true";
    if (text.find_first_not_of("-.0123456789") == text.npos)
        if (auto number = support::parse_json(text))
            return std::move(*number);
    return json::string(text);
}

/// Builds JSON from the parser's events. YAML::Node would take many times the memory.
class json_builder : public YAML::EventHandler {
public:
    json_builder(yaml_input& input, bool split_appended)
        : input_(input), split_appended_(split_appended) {}

    json::array documents;

    void OnDocumentStart(const YAML::Mark&) override { anchors_.clear(); }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark&, YAML::anchor_t anchor) override { add({nullptr}, anchor); }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchors_.find(anchor);
        if (found != anchors_.end())
            aliased_bytes_ += found->second.bytes;
        if (found == anchors_.end() || aliased_bytes_ > max_copied_bytes ||
            open_.size() + found->second.depth > support::max_json_depth)
            throw YAML::ParserException(mark, "its aliases expand too far");
        add(found->second, YAML::NullAnchor);
    }

    void OnScalar(const YAML::Mark&, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override {
        add({tag == "?" ? parse_plain_scalar(text) : json::value(text),
             sizeof(json::value) + text.size()},
            anchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override {
        open(json::array(), mark, anchor);
    }

    void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override {
        open(json::object(), mark, anchor);
    }

    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    struct node {
        json::value value;
        std::size_t bytes = sizeof(json::value); ///< Roughly what a copy takes.
        std::size_t depth = 0;
    };

    struct collection {
        node built;
        YAML::anchor_t anchor;
        std::optional<std::string> key{};
    };

    void open(json::value empty, const YAML::Mark& mark, YAML::anchor_t anchor) {
        if (open_.size() == support::max_json_depth)
            throw YAML::ParserException(mark, "it is nested too deeply");
        open_.push_back({{std::move(empty)}, anchor});
    }

    void close() {
        collection done = std::move(open_.back());
        open_.pop_back();
        add(std::move(done.built), done.anchor);
    }

    void add(node added, YAML::anchor_t anchor) {
        input_.note_event();
        // An anchor that does not fit is an error only if an alias uses it.
        if (anchor != YAML::NullAnchor && anchored_bytes_ + added.bytes <= max_copied_bytes) {
            anchored_bytes_ += added.bytes;
            anchors_[anchor] = added;
        }
        if (open_.empty()) {
            documents.push_back(std::move(added.value));
            return;
        }
        collection& parent = open_.back();
        parent.built.bytes += added.bytes;
        parent.built.depth = std::max(parent.built.depth, added.depth + 1);
        if (json::array* items = parent.built.value.if_array())
            items->push_back(std::move(added.value));
        else
            add_to_map(parent, std::move(added.value));
    }

    void add_to_map(collection& map, json::value value) {
        json::object& fields = map.built.value.get_object();
        if (!map.key) {
            // Quoting a key that is itself a map, at every level, would double its size each time.
            map.key = value.is_structured() ? "?" : plain_text(value);
            if (split_appended_ && open_.size() == 1 && fields.contains(*map.key) &&
                is_one_of(*map.key, {"apiVersion", fields.begin()->key_c_str()}))
                documents.emplace_back(std::exchange(fields, {}));
            return;
        }
        if (map.key == "<<" && value.is_object())
            fields.insert(value.get_object().begin(), value.get_object().end());
        else
            fields[*map.key] = std::move(value);
        map.key.reset();
    }

    yaml_input& input_;
    const bool split_appended_;
    std::vector<collection> open_;
    std::map<YAML::anchor_t, node> anchors_;
    std::size_t anchored_bytes_ = 0;
    std::size_t aliased_bytes_ = 0;
};

void emit(YAML::Emitter& out, const json::value& value) {
    if (const json::object* fields = value.if_object()) {
        out << (fields->empty() ? YAML::Flow : YAML::Block) << YAML::BeginMap;
        for (const json::key_value_pair& field : *fields) {
            out << YAML::Key << std::string(field.key()) << YAML::Value;
            emit(out, field.value());
        }
        out << YAML::EndMap;
    } else if (const json::array* items = value.if_array()) {
        out << (items->empty() ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
        for (const json::value& item : *items)
            emit(out, item);
        out << YAML::EndSeq;
    } else if (value.is_null()) {
        out << YAML::Null;
    } else {
        const std::string text = plain_text(value);
        const bool reads_as_other =
            !parse_plain_scalar(text).is_string() ||
            is_one_of(support::lower_case(text), {"true", "false", "yes", "no", "on", "off"});
        if (value.is_string() && reads_as_other)
            out << YAML::DoubleQuoted;
        out << text;
    }
}

} // namespace

result<json::array> parse_yaml(std::string_view text, const yaml_options& options) try {
    // The parser reads UTF-16, but passes any other bytes on unchecked.
    if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF"))
        if (const auto encoded = support::check_is_utf8(text); !encoded)
            return encoded.error();
    yaml_input input(text, options.stop);
    std::istream stream(&input);
    json_builder builder(input, options.split_appended);
    YAML::Parser parser(stream);
    // On a stray comma the parser gives empty documents without end.
    for (int empty = 0; parser.HandleNextDocument(builder);) {
        empty = builder.documents.back().is_null() ? empty + 1 : 0;
        if (empty > 100)
            return fail("not valid JSON or YAML");
    }
    return std::move(builder.documents);
} catch (const YAML::Exception& error) {
    return fail("line {}: not valid JSON or YAML ({})", error.mark.line + 1,
                error.msg.substr(0, error.msg.find(':')));
} catch (const std::runtime_error& error) {
    return failure{error.what()};
}

result<json::array> read_documents(const std::filesystem::path& file, std::size_t max_bytes) {
    const auto text = support::read_file(file, max_bytes);
    if (!text)
        return text.error();
    // JSON is YAML too, but its own parser is far quicker.
    if (auto document = support::parse_json(support::without_bom(*text))) {
        json::array documents;
        documents.push_back(std::move(*document));
        return documents;
    }
    auto documents = parse_yaml(*text);
    if (!documents)
        return fail("{}: {}", file.native(), documents.error().message);
    return documents;
}

std::string to_yaml(const json::value& value) {
    YAML::Emitter out;
    emit(out, value);
    return std::string(out.c_str()) + '\n';
}

} // namespace belay::kubernetes
