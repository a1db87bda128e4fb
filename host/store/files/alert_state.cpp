#include "store/files/alert_state.hpp"

#include "support/json/fields.hpp"

namespace belay::store::files {

void alert_state::apply(const json::object& record, day today) {
    turn_to(today);
    const std::string_view type = text_field(record, "type");
    const std::string id(text_field(record, "session_id"));
    moment time = today;
    if (const json::value* given = record.if_contains("time"); given && given->is_int64())
        time = std::clamp<moment>(moment(std::chrono::milliseconds(given->get_int64())), today,
                                  today + std::chrono::days(1));
    if (type == "started")
        return start(id, record, time);
    if (type == "charged")
        return charge(id, record);
    if (!pending_.contains(id))
        return;

    stored_alert& alert = alerts_.at(id);
    if (type == "resumed") {
        ++alert.attempts;
    } else if (type == "postponed") {
        alert.attempts = static_cast<int>(count_field(record, "attempts") % 1000);
        reschedule(alert, time + std::chrono::seconds(count_field(record, "delay_s")));
    } else if (type == "grouped") {
        leaders_by_group_[std::string(text_field(record, "group"))] = id;
        alert.groups.emplace(text_field(record, "group"));
    } else if (type == "ungrouped") {
        const std::string group(text_field(record, "group"));
        leaders_by_group_.erase(group);
        alert.groups.erase(group);
        for (const std::string& follower : std::exchange(alert.followers, {}))
            enqueue(alerts_.at(follower), time);
    } else if (type == "shared") {
        alert.shared_with = text_field(record, "with");
        if (const auto leader = alerts_.find(alert.shared_with); leader != alerts_.end())
            leader->second.followers.push_back(id);
        finish(alert, moment());
    } else if (type == "ended") {
        finish(alert, flag_field(record, "answered") ? time + sharing_window : moment());
    } else if (type == "dropped") {
        finish(alert, moment());
        forget_key(alert);
        for (const std::string& follower : alert.followers)
            forget_key(alerts_.at(follower));
    }
}

void alert_state::turn_to(day today) {
    if (today <= today_)
        return;
    today_ = today;
    known_today_ = 0;
    unpriced_today_.clear();
    // A follower stays while its leader is pending, which may yet fail.
    std::erase_if(alerts_, [&](const auto& named) {
        const stored_alert& alert = named.second;
        return alert.received < today - repeat_window && !alert.is_pending &&
               !pending_.contains(alert.shared_with);
    });
    for (auto* index : {&ids_by_key_, &leaders_by_group_})
        std::erase_if(*index, [this](const auto& named) { return !find(named.second); });
}

const alert_state::stored_alert* alert_state::find(const std::string& id) const {
    const auto found = alerts_.find(id);
    return found == alerts_.end() ? nullptr : &found->second;
}

const alert_state::stored_alert* alert_state::with_key(const std::string& key) const {
    const auto found = ids_by_key_.find(key);
    return found == ids_by_key_.end() ? nullptr : find(found->second);
}

const alert_state::stored_alert* alert_state::leader_of(const std::string& group,
                                                        moment now) const {
    const auto found = leaders_by_group_.find(group);
    const stored_alert* leader = found == leaders_by_group_.end() ? nullptr : find(found->second);
    return leader && now < leader->shares_until ? leader : nullptr;
}

std::string alert_state::next_due(moment now) const {
    return schedule_.empty() || schedule_.begin()->first > now ? "" : schedule_.begin()->second;
}

bool alert_state::claim(const std::string& id) {
    const stored_alert* alert = find(id);
    return alert && schedule_.erase({alert->due, id}) > 0 && claimed_.insert(id).second;
}

queue_totals alert_state::totals(moment now) const {
    queue_totals sum{.waiting = schedule_.size(), .spend = {known_today_, unpriced_today_.size()}};
    const auto oldest = std::ranges::find_if(
        pending_, [this](const std::string& id) { return !claimed_.contains(id); });
    if (oldest != pending_.end())
        sum.oldest_s = seconds_in(now - alerts_.at(*oldest).received);
    for (const std::string& id : claimed_)
        if (!unpriced_today_.contains(id))
            sum.spend.running_usd.push_back(alerts_.at(id).cost_usd);
    return sum;
}

void alert_state::start(const std::string& id, const json::object& record, moment time) {
    const auto [place, is_new] = alerts_.try_emplace(id);
    if (!is_new)
        return;
    stored_alert& alert = place->second;
    alert.id = id;
    alert.key = text_field(record, "key");
    alert.prompt = text_field(record, "prompt");
    alert.sender = text_field(record, "sender");
    alert.received = time;
    ids_by_key_[alert.key] = id;
    enqueue(alert, time);
}

void alert_state::enqueue(stored_alert& alert, moment due) {
    alert.is_pending = true;
    alert.shared_with.clear();
    alert.attempts = 0;
    alert.shares_until = moment::max();
    pending_.insert(alert.id);
    reschedule(alert, due);
}

void alert_state::charge(const std::string& id, const json::object& record) {
    const std::optional<double> cost = amount_field(record, "cost_usd");
    known_today_ += cost.value_or(0);
    if (!cost)
        unpriced_today_.insert(id);
    if (const auto alert = alerts_.find(id); alert != alerts_.end())
        alert->second.cost_usd += cost.value_or(0);
}

void alert_state::reschedule(stored_alert& alert, moment due) {
    claimed_.erase(alert.id);
    schedule_.erase({alert.due, alert.id});
    alert.due = due;
    schedule_.emplace(due, alert.id);
}

void alert_state::finish(stored_alert& alert, moment shares_until) {
    claimed_.erase(alert.id);
    schedule_.erase({alert.due, alert.id});
    pending_.erase(alert.id);
    alert.is_pending = false;
    alert.shares_until = shares_until;
    alert.groups.clear();
    // A follower needs its prompt while its leader may yet send it back to the queue.
    if (!pending_.contains(alert.shared_with))
        std::string().swap(alert.prompt);
    for (const std::string& follower : alert.followers)
        std::string().swap(alerts_.at(follower).prompt);
}

void alert_state::forget_key(stored_alert& alert) {
    ids_by_key_.erase(std::exchange(alert.key, ""));
}

} // namespace belay::store::files
