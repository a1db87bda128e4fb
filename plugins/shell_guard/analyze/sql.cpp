#include "analyze/languages.hpp"
#include "parse/characters.hpp"

#include "support/text/ascii.hpp"

#include <fmt/core.h>

namespace belay::shell_guard {
namespace {

/// Words that may precede a parenthesis: keywords, types, and functions with no side effects.
const word_list& harmless_calls() {
    static const word_list names(
        "select from where and or not in as on using join exists any all some over filter values "
        "by having when then else case between like ilike is union except intersect distinct with "
        "lateral group rollup cube explain limit offset array row interval materialized partition "
        "cast numeric decimal varchar char timestamp count sum avg min max round floor ceil "
        "ceiling abs mod power sqrt trunc greatest least coalesce nullif ifnull if iif stddev* "
        "variance percentile_* rank dense_rank row_number ntile lag lead first_value last_value "
        "bool_or bool_and string_agg array_agg group_concat array_length array_to_string "
        "cardinality unnest generate_series length char_length octet_length lower upper left "
        "right substr substring trim ltrim rtrim lpad rpad replace concat concat_ws format "
        "position strpos instr split_part regexp_* md5 hex encode typeof printf now age date time "
        "datetime strftime julianday extract date_trunc date_part date_format date_add date_sub "
        "datediff timediff timestampdiff to_char to_date to_timestamp from_unixtime "
        "unix_timestamp curdate year month day hour minute clock_timestamp json_* jsonb_* to_json "
        "to_jsonb row_to_json version database user current_user current_database current_schema "
        "current_setting inet_server_addr pg_size_pretty pg_*_size pg_get_* pg_is_in_recovery "
        "pg_blocking_pids pg_backend_pid pg_postmaster_start_time pg_last_* pg_current_wal_* "
        "pg_wal_lsn_diff pg_stat_get_* pg_typeof has_*_privilege obj_description table_info "
        "table_xinfo index_list index_info foreign_key_list median mode corr var_* ln log exp "
        "sign initcap reverse repeat translate starts_with ascii chr quote_* to_number to_reg* "
        "make_interval justify_* timezone width_bucket array_* string_to_array percent_rank "
        "cume_dist nth_value every mxid_age format_type col_description pg_relation_filepath "
        "pg_is_wal_replay_paused pg_walfile_name pg_xlog_location_diff pg_table_is_visible "
        "pg_has_role pg_encoding_to_char host convert substring_index str_to_date sec_to_time "
        "time_to_sec utc_timestamp dayofweek week quarter inet_ntoa format_bytes total unixepoch "
        "sets");
    return names;
}

/// A client's own command, such as `\dt` or `.tables`, with the rest of its line.
finding rate_client_command(std::string_view line) {
    static const word_list harmless(
        "\\d* \\l \\l+ \\list \\x \\z \\conninfo \\timing \\sf \\sv \\q .tables .schema "
        ".fullschema .indexes .indices .databases .dbinfo .dump .headers .header .mode .width");
    const std::string_view name = line.substr(0, line.find_first_of(" \t;"));
    // MySQL's `\d` sets the delimiter, so nothing may follow that could be a statement.
    if (harmless.covers(name) && !has_any(line.substr(1), "\\`|'") && split_words(line).size() <= 2)
        return {};
    return inconclusive(fmt::format("the client's command {} is not known to only read", name));
}

class sql_reader {
public:
    explicit sql_reader(std::string_view text) : text_(text) {}

    finding run() {
        while (at_ < text_.size())
            read_token();
        end_statement();
        return result_;
    }

private:
    void read_token() {
        const std::string_view rest = text_.substr(at_);
        const char letter = rest[0];
        if (is_name_character(letter) || static_cast<unsigned char>(letter) >= 0x80) {
            const std::size_t length = std::max<std::size_t>(name_at(rest, 0).size(), 1);
            words_.push_back(support::lower_case(rest.substr(0, length)));
            at_ += length;
            may_be_call_ = true;
        } else if (is_one_of(letter, "'\"`")) {
            // Whether a backslash escapes a quote depends on the server.
            const std::string_view inside = take_until(rest.substr(0, 1), 1);
            require(!inside.ends_with('\\') && (letter != '`' || !has_any(inside, "'\";(")));
            words_.emplace_back("a quoted name");
            may_be_call_ = true;
        } else if (rest.starts_with("-- ") || rest.starts_with("/* ")) {
            require(!has_any(take_until(letter == '-' ? "\n" : "*/", 2), "'\"`\\*\r"));
        } else if (rest.starts_with("\\G")) {
            at_ += 2;
            require(at_ == text_.size() || is_one_of(text_[at_], "; \n"));
            end_statement();
        } else if (letter == '\\' || (letter == '.' && words_.empty())) {
            result_.raise(rate_client_command(take_until("\n", 0)));
        } else {
            read_symbol(rest);
        }
    }

    void read_symbol(std::string_view rest) {
        const char sign = rest[0];
        ++at_;
        require(!is_one_of(sign, "#$") && !rest.starts_with("--") && !rest.starts_with("/*"));
        if (sign == '[')
            require(!has_any(rest.substr(0, rest.find_first_of("[]", 1)), "'\"`"));
        if (sign == '(' && may_be_call_)
            calls_.push_back(words_.back());
        has_equals_ |= sign == '=';
        may_be_call_ &= is_one_of(sign, " \t\n\r\f\v");
        if (sign == ';')
            end_statement();
    }

    std::string_view take_until(std::string_view closer, std::size_t skip) {
        const std::size_t end = text_.find(closer, at_ + skip);
        require(end != npos || closer == "\n");
        const std::string_view inside = text_.substr(at_ + skip, end - at_ - skip);
        at_ = end == npos ? text_.size() : end + closer.size();
        return inside;
    }

    bool mentions(const word_list& names) const {
        return std::ranges::any_of(words_, [&](const auto& word) { return names.covers(word); });
    }

    finding rate_statement() const {
        static const word_list listings("show describe desc");
        static const word_list neutral("use begin start commit rollback end");
        static const word_list queries("select with explain values table");
        static const word_list changes(
            "insert update create alter grant revoke replace merge "
            "comment vacuum analyze reindex refresh rename optimize flush");
        static const word_list destructive_words(
            "drop truncate delete pg_terminate_backend pg_cancel_backend pg_drop_*");
        static const word_list stops("shutdown kill reset purge stop");
        static const word_list side_effects("insert update merge into create share");
        static const word_list secrets(
            "pg_shadow pg_authid authentication_string pg_user_mapping*");
        static const word_list pragmas(
            "table_*info table_list index_* foreign_key_* *_check "
            "database_list page_* freelist_count journal_mode *_version");
        static const word_list filter("where");
        static const word_list session_settings(
            "statement_timeout lock_timeout work_mem timezone search_path");
        const std::string& verb = words_[0];
        if (mentions(destructive_words) || stops.covers(verb) ||
            (verb == "update" && !mentions(filter)))
            return {risk::destructive, "the SQL loses data or stops something"};
        if (changes.covers(verb))
            return {risk::write, "the SQL makes changes"};
        if (mentions(secrets))
            return inconclusive("the SQL shows credentials");
        const bool is_plain =
            (neutral.covers(verb) && words_.size() <= 4) ||
            (verb == "set" && words_.size() > 1 && words_.size() <= 4 &&
             session_settings.covers(words_[1])) ||
            (verb == "pragma" && !has_equals_ && words_.size() > 1 && pragmas.covers(words_[1]));
        if (!is_plain && !listings.covers(verb) && !queries.covers(verb))
            return inconclusive(fmt::format("the SQL's {} is not known to only read", verb));
        for (const std::string& call : calls_)
            if (!harmless_calls().covers(call))
                return inconclusive(
                    fmt::format("the SQL calls {}, which is not known to only read", call));
        if (verb != "show" && mentions(side_effects))
            return {risk::write, "the SQL makes changes or takes locks"};
        return {};
    }

    void end_statement() {
        if (!words_.empty())
            result_.raise(rate_statement());
        words_.clear();
        calls_.clear();
        has_equals_ = may_be_call_ = false;
    }

    void require(bool is_understood) {
        if (!is_understood)
            result_.raise(inconclusive("the SQL's quoting or comments are not understood"));
    }

    std::string_view text_;
    std::size_t at_ = 0;
    std::vector<std::string> words_; ///< Of the current statement, in lower case.
    std::vector<std::string> calls_;
    bool may_be_call_ = false;
    bool has_equals_ = false;
    finding result_;
};

} // namespace

finding rate_sql(std::string_view statements) {
    return sql_reader(statements).run();
}

} // namespace belay::shell_guard
