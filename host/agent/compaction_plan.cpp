#include "agent/compaction_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace belay::agent {
namespace {

using model::message;
using model::omission;
using model::role;

// A shorter excerpt is useless to a model.
constexpr std::size_t min_useful_bytes = 200;

/// The greatest length to which all can be cut so that together they are within the budget.
std::size_t common_cap(std::vector<std::size_t> lengths, std::size_t budget) {
    std::ranges::sort(lengths);
    std::size_t left = lengths.size();
    for (const std::size_t length : lengths) {
        if (length * left > budget)
            return budget / left;
        budget -= length;
        --left;
    }
    return lengths.empty() ? 0 : lengths.back();
}

bool can_be_cut(const message& entry) {
    return entry.from != role::prompt && entry.from != role::assistant;
}

class planner {
public:
    explicit planner(message_span history) : history_(history) {
        for (std::size_t index = 0; index < history.size(); ++index) {
            const role from = history[index].from;
            if (from == role::prompt) {
                first_prompt_ = std::min(first_prompt_, index);
                last_prompt_ = index;
            }
            if (from == role::prompt || from == role::assistant)
                newest_step_ = index;
        }
        for (std::size_t index = 0; index < history.size(); ++index)
            sizes_.push_back(is_pinned(index) ? 0 : history[index].bytes());
    }

    std::size_t total() const { return sum(0, sizes_.size()); }

    compaction_plan make(std::size_t budget) && {
        const std::size_t target = budget * 3 / 5;
        const std::vector<std::size_t> whole_sizes = sizes_;
        drop_old_results(target);
        if (total() > target) {
            const std::size_t boundary = summary_boundary(whole_sizes, target);
            if (sum(0, boundary) > std::max(target / 2, 2 * min_useful_bytes))
                summarize(whole_sizes, boundary, target);
        }
        if (total() > budget)
            cut_newest(budget * 4 / 5);
        plan_.budget = budget;
        plan_.reminder_bytes = std::max((budget - std::min(budget, total())) * 3 / 4, budget / 8);
        return std::move(plan_);
    }

private:
    bool is_pinned(std::size_t index) const {
        return index == first_prompt_ || index == last_prompt_;
    }

    std::size_t sum(std::size_t from, std::size_t to) const {
        return std::reduce(sizes_.data() + from, sizes_.data() + to);
    }

    /// Gives the bytes saved.
    std::size_t cut(std::size_t index, std::size_t keep_bytes) {
        const std::size_t length = history_[index].text.size();
        if (length <= keep_bytes + 2 * omission.size())
            return 0;
        plan_.cuts.push_back({index, keep_bytes});
        const std::size_t saved = length - keep_bytes - omission.size();
        sizes_[index] -= saved;
        return saved;
    }

    void drop_old_results(std::size_t target) {
        std::size_t size = total();
        for (std::size_t index = 0; index < newest_step_ && size > target; ++index)
            if (history_[index].from == role::tool)
                size -= cut(index, 0);
    }

    /// The index of the first message that is not summarized. The newest step is summarized too if
    /// it cannot be cut to fit.
    std::size_t summary_boundary(const std::vector<std::size_t>& whole_sizes,
                                 std::size_t target) const {
        std::size_t uncuttable = 0;
        for (std::size_t index = newest_step_; index < history_.size(); ++index) {
            const std::size_t length =
                can_be_cut(history_[index]) ? history_[index].text.size() : 0;
            uncuttable += sizes_[index] - length + std::min(length, min_useful_bytes);
        }
        if (uncuttable > target)
            return history_.size();

        std::size_t boundary = newest_step_;
        std::size_t tail = sum(newest_step_, sizes_.size());
        for (std::size_t index = newest_step_; index-- > 0;) {
            tail += whole_sizes[index];
            if (tail > target / 3)
                break;
            if (history_[index].from == role::assistant || history_[index].from == role::prompt)
                boundary = index;
        }
        return boundary;
    }

    /// Other prompts, and what hooks added to prompts, stay while they are small, newest first.
    void summarize(const std::vector<std::size_t>& whole_sizes, std::size_t boundary,
                   std::size_t target) {
        plan_ = {.replaced = boundary, .summary_bytes = std::max(target / 3, min_useful_bytes)};
        sizes_ = whole_sizes;
        std::size_t spare = target / 6;
        bool is_prompt_context = false; // A hook's context comes before its prompt.
        for (std::size_t index = boundary; index-- > 0;) {
            const role from = history_[index].from;
            is_prompt_context =
                from == role::context && (is_prompt_context || is_pinned(index + 1));
            if ((from == role::prompt || is_prompt_context) && sizes_[index] <= spare) {
                spare -= sizes_[index];
                plan_.kept.insert(plan_.kept.begin(), index);
            } else {
                sizes_[index] = 0;
            }
        }
        sizes_.front() += plan_.summary_bytes;
    }

    void cut_newest(std::size_t goal) {
        std::vector<std::size_t> places;
        std::vector<std::size_t> lengths;
        for (auto index = std::max(newest_step_, plan_.replaced); index < history_.size();
             ++index) {
            if (can_be_cut(history_[index])) {
                places.push_back(index);
                lengths.push_back(history_[index].text.size());
            }
        }
        const std::size_t rest =
            total() - std::reduce(lengths.begin(), lengths.end()) + places.size() * omission.size();
        const std::size_t cap = common_cap(lengths, goal - std::min(goal, rest));
        for (const std::size_t index : places)
            cut(index, std::max(cap, min_useful_bytes));
    }

    message_span history_;
    std::vector<std::size_t> sizes_; // As the plan so far would leave them.
    std::size_t first_prompt_ = SIZE_MAX;
    std::size_t last_prompt_ = SIZE_MAX;
    std::size_t newest_step_ = 0;
    compaction_plan plan_;
};

std::string as_text(const message& entry) {
    if (entry.from == role::summary)
        return entry.text;
    if (entry.from == role::reminder) // It is repeated beside the summary.
        return {};
    if (entry.from_user())
        return "User: " + entry.text;
    if (entry.from == role::tool)
        return fmt::format("{} of {}: {}", entry.is_error ? "Error" : "Result",
                           entry.calls.front().name, entry.text);
    std::string text = "Assistant: " + entry.text;
    for (const model::past_call& call : entry.calls)
        text += fmt::format(" [called {} with {}]", call.name, call.input);
    return text;
}

} // namespace

std::size_t movable_bytes(message_span history) {
    return planner(history).total();
}

compaction_plan plan_compaction(message_span history, std::size_t budget) {
    return planner(history).make(budget);
}

std::vector<std::string> lost_reminders(message_span history, const compaction_plan& plan,
                                        const std::map<std::string, std::string>& reminders) {
    std::vector<std::string> lost;
    std::vector<std::size_t> lengths;
    for (const auto& by_plugin : reminders) {
        const std::string& text = by_plugin.second;
        const auto holds_it = [&](std::size_t index) { return history[index].text == text; };
        if (text.empty() || std::ranges::any_of(plan.kept, holds_it) ||
            std::ranges::count(history.subspan(plan.replaced), text, &message::text) > 0)
            continue;
        lengths.push_back(lost.emplace_back(text).size());
    }
    const std::size_t cap = std::max(common_cap(lengths, plan.reminder_bytes), min_useful_bytes);
    for (std::string& text : lost)
        text = model::abridged(text, cap);
    return lost;
}

std::string outline(message_span messages, std::size_t max_bytes) {
    std::vector<std::string> parts;
    std::vector<std::size_t> lengths;
    for (const message& entry : messages)
        lengths.push_back(parts.emplace_back(as_text(entry)).size());
    const std::size_t cap = std::max(common_cap(lengths, max_bytes * 3 / 4), min_useful_bytes);

    std::string text;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        // An earlier summary is all that is left of many messages.
        const bool is_summary = messages[index].from == role::summary;
        text += model::abridged(parts[index], is_summary ? std::max(cap, max_bytes / 3) : cap);
        text += '\n';
    }
    return model::abridged(text, max_bytes);
}

} // namespace belay::agent
