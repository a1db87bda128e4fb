#include "cluster/documents.hpp"

#include "cluster/object.hpp"
#include "support/fs/file.hpp"
#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/text/encoding.hpp"
#include "support/text/text.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <sstream>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_aliased_bytes = std::size_t{4} << 20;

/// What an unquoted scalar means.
json::value typed(const std::string& text) {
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
    json::array documents;

    void OnDocumentStart(const YAML::Mark&) override { anchors_.clear(); }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark&, YAML::anchor_t anchor) override { add(nullptr, anchor); }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const json::value& value = anchors_[anchor];
        count_copy(value, mark);
        add(value, YAML::NullAnchor);
    }

    void OnScalar(const YAML::Mark&, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override {
        add(tag == "?" ? typed(text) : json::value(text), anchor);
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
    struct collection {
        json::value value;
        YAML::anchor_t anchor;
        std::optional<std::string> key{};
    };

    void count_copy(const json::value& value, const YAML::Mark& mark) {
        const std::string text = json::serialize(value);
        aliased_bytes_ += text.size();
        if (aliased_bytes_ > max_aliased_bytes || !support::parse_json(text))
            throw YAML::ParserException(mark, "its aliases expand too far");
    }

    void open(json::value empty, const YAML::Mark& mark, YAML::anchor_t anchor) {
        if (open_.size() == support::max_json_depth)
            throw YAML::ParserException(mark, "it is nested too deeply");
        open_.push_back({std::move(empty), anchor});
    }

    void close() {
        collection done = std::move(open_.back());
        open_.pop_back();
        add(std::move(done.value), done.anchor);
    }

    void add(json::value value, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor)
            anchors_[anchor] = value;
        if (open_.empty()) {
            documents.push_back(std::move(value));
            return;
        }
        collection& parent = open_.back();
        if (json::array* items = parent.value.if_array()) {
            items->push_back(std::move(value));
        } else if (!parent.key) {
            parent.key = plain_text(value);
        } else {
            json::object& fields = parent.value.get_object();
            if (parent.key == "<<" && value.is_object())
                fields.insert(value.get_object().begin(), value.get_object().end());
            else
                fields[*parent.key] = std::move(value);
            parent.key.reset();
        }
    }

    std::vector<collection> open_;
    std::map<YAML::anchor_t, json::value> anchors_;
    std::size_t aliased_bytes_ = 0;
};

result<json::array> parse_yaml(std::string text) {
    std::istringstream input(std::move(text));
    json_builder builder;
    try {
        YAML::Parser parser(input);
        // On a stray comma the parser gives empty documents without end.
        for (int empty = 0; parser.HandleNextDocument(builder);) {
            empty = builder.documents.back().is_null() ? empty + 1 : 0;
            if (empty > 100)
                return fail("not valid JSON or YAML");
        }
    } catch (const YAML::Exception& error) {
        return fail("line {}: not valid JSON or YAML ({})", error.mark.line + 1,
                    error.msg.substr(0, error.msg.find(':')));
    }
    return std::move(builder.documents);
}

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
            !typed(text).is_string() ||
            is_one_of(support::lower_case(text), {"true", "false", "yes", "no", "on", "off"});
        if (value.is_string() && reads_as_other)
            out << YAML::DoubleQuoted;
        out << text;
    }
}

} // namespace

result<json::array> read_documents(const std::filesystem::path& file, std::size_t max_bytes) {
    auto text = support::read_file(file, max_bytes);
    if (!text)
        return text.error();
    // JSON is YAML too, but its own parser is far quicker.
    if (auto document = support::parse_json(support::without_bom(*text))) {
        json::array documents;
        documents.push_back(std::move(*document));
        return documents;
    }
    // The YAML parser reads UTF-16, which has NULs, but passes any other bytes on unchecked.
    if (text->find('\0') == std::string::npos)
        if (const auto encoded = support::check_is_utf8(*text); !encoded)
            return fail("{}: {}", file.native(), encoded.error().message);
    auto documents = parse_yaml(std::move(*text));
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
