#include "frontends/http/notifier.hpp"

#include "frontends/http/numbers.hpp"
#include "gate/observers.hpp"
#include "journal/locations.hpp"
#include "journal/reader.hpp"
#include "support/json/fields.hpp"
#include "support/text/text.hpp"

namespace belay::frontends {
namespace {

constexpr std::size_t max_deliveries_for_each_observer = 8;
constexpr std::chrono::seconds outbox_poll_interval{2};
constexpr std::chrono::minutes max_delivery_delay{5};
constexpr std::chrono::minutes slow_delivery{1};
constexpr std::chrono::hours max_delay_after_slow_delivery{4};
constexpr std::chrono::hours max_notification_age{24};

/// So that one notification cannot crash servers indefinitely.
constexpr int max_delivery_crashes = 10;

std::chrono::milliseconds since_1970() {
    return std::chrono::floor<std::chrono::milliseconds>(
        std::chrono::system_clock::now().time_since_epoch());
}

/// How a run ended, as its journal has it.
struct stored_ending {
    enum class state { pruned, open, interrupted, has_result };
    state is = state::pruned;
    std::string result_line;
    std::string manifest_file;
};

/// Reads to the end of the run that has the event `last_seq`, and gives `plugins` their state.
task<result<stored_ending>> read_ending(store::session_store& sessions, std::string id,
                                        std::int64_t last_seq, gate::plugin_session& plugins) {
    using enum stored_ending::state;
    stored_ending found;
    for (std::int64_t position = 0;;) {
        const result<store::journal_piece> piece = co_await sessions.read(id, position);
        if (!piece)
            co_return piece.error();
        if (piece->lines.empty())
            co_return found;
        position = piece->next;
        found.is = open;
        for (const std::string_view line : support::split_lines(piece->lines)) {
            const auto event = journal::read_event(line);
            if (!event)
                continue;
            const bool is_later = count_field(*event, "seq") > last_seq;
            const event_type type = journal::type_of(*event);
            if (is_later && type == event_type::session_start)
                co_return stored_ending{interrupted};
            if (is_later && type == event_type::result) {
                found.is = has_result;
                found.result_line = line;
                co_return found;
            }
            if (type == event_type::session_start)
                found.manifest_file = text_field(*event, "manifest");
            plugins.apply(*event);
        }
        co_await async::yield();
    }
}

/// Null if the deployment has none of this name.
const gate::hook* find_result_observer(const runtime::deployment& deployed,
                                       const std::string& name) {
    const std::vector<gate::hook>& all =
        deployed.policy().offered.hooks(gate::hook_event::on_event);
    const auto observer = std::ranges::find(all, name, &gate::hook::name);
    return observer != all.end() && gate::is_result_observer(*observer) ? &*observer : nullptr;
}

task<result<void>> call_observer(const runtime::deployment& deployed, std::string name,
                                 gate::plugin_session& plugins, std::string line,
                                 std::stop_token stop) {
    const gate::hook* observer = find_result_observer(deployed, name);
    if (!observer)
        co_return fail("the manifest no longer has it");
    const plugin::request texts{plugins.describe_to(*observer->owner), line};
    const plugin::call_result answer =
        co_await observer->owner->call(observer->listed.entry, texts, stop);
    if (!answer)
        co_return fail("{}", answer.error().message);
    co_return result<void>();
}

} // namespace

std::chrono::milliseconds delivery_retry_delay(std::chrono::milliseconds age,
                                               clock::duration took) {
    using std::chrono::milliseconds;
    if (took >= slow_delivery)
        return std::clamp<milliseconds>(age, slow_delivery, max_delay_after_slow_delivery);
    return std::clamp<milliseconds>(age / 4, std::chrono::seconds(1), max_delivery_delay);
}

/// Its id has these fields, with dots between them.
struct notifier::notification {
    std::chrono::milliseconds created{};
    std::string session_id;
    std::int64_t last_seq = 0;
    std::string observer;

    std::string id() const {
        return fmt::format("{}.{}.{}.{}", created.count(), session_id, last_seq, observer);
    }

    static std::optional<notification> parse(std::string_view id) {
        std::array<std::string_view, 3> fields;
        for (std::string_view& field : fields) {
            field = id.substr(0, id.find('.'));
            id.remove_prefix(std::min(field.size() + 1, id.size()));
        }
        const auto created = parse_number<std::int64_t>(fields[0]);
        const auto last_seq = parse_number<std::int64_t>(fields[2]);
        if (!created || *created < 0 || !store::is_session_id(fields[1]) || !last_seq)
            return std::nullopt;
        return notification{std::chrono::milliseconds(*created), std::string(fields[1]), *last_seq,
                            std::string(id)};
    }

    std::chrono::milliseconds age() const { return since_1970() - created; }
};

notifier::notifier(runtime::reloader& deployments, store::backend& stored, metrics& counted)
    : deployments_(deployments), store_(stored), metrics_(counted),
      working_(deployments.current()->loop()) {
    working_.spawn(poll_outbox());
}

task<bool> notifier::add(std::shared_ptr<runtime::deployment> deployed,
                         std::vector<std::string> observers, std::string session_id,
                         std::int64_t last_seq) {
    for (const std::string& observer : observers) {
        const std::string id = notification{since_1970(), session_id, last_seq, observer}.id();
        known_.emplace(id, deployed);
        unsent_by_session_.emplace(session_id, id);
        const result<void> added = co_await store_.notifications().add(id);
        if (!added) {
            warn_once(added.error().message);
            co_return false;
        }
    }
    co_return true;
}

void notifier::send(const std::string& session_id) {
    while (const auto unsent = unsent_by_session_.extract(session_id))
        schedule(unsent.mapped(), clock::now());
    start_due();
}

task<void> notifier::drain(clock::time_point deadline, std::stop_token stop) {
    draining_.request_stop();
    co_await working_.join(stop, deadline);
    // For the results of sessions that were cancelled at that deadline.
    co_await working_.join(std::stop_token(), clock::now() + std::chrono::milliseconds(150));
    stopping_.request_stop();
    co_await working_.join();
}

task<void> notifier::poll_outbox() {
    while (!draining_.stop_requested()) {
        const result<std::vector<std::string>> ids = co_await store_.notifications().list();
        if (ids) {
            metrics_.set(metric::notifications_pending, static_cast<double>(ids->size()));
            for (const std::string& id : *ids)
                if (known_.try_emplace(id, deployments_.current()).second)
                    schedule(id, clock::now());
        } else {
            warn_once(ids.error().message);
        }
        start_due();
        co_await async::sleep(outbox_poll_interval, draining_.get_token());
    }
}

void notifier::schedule(const std::string& id, clock::time_point due) {
    if (const std::optional<notification> owed = notification::parse(id))
        queues_[owed->observer].waiting.emplace(due, id);
    else
        warn_once(fmt::format("the outbox has {}, which is not a notification",
                              support::printable_line(id)));
}

void notifier::start_due() {
    for (auto& [observer, queue] : queues_)
        while (!stopping_.stop_requested() && queue.running < max_deliveries_for_each_observer &&
               !queue.waiting.empty() && queue.waiting.begin()->first <= clock::now()) {
            ++queue.running;
            working_.spawn(
                process(queue, queue.waiting.extract(queue.waiting.begin()).value().second));
        }
}

task<void> notifier::process(observer_queue& queue, std::string id) {
    co_await async::yield();
    const notification owed = notification::parse(id).value_or(notification());
    std::shared_ptr<runtime::deployment>& deployed = known_[id];
    if (!deployed || find_result_observer(*deployments_.current(), owed.observer))
        deployed = deployments_.current();
    const clock::time_point began = clock::now();
    store::outbox& outbox = store_.notifications();
    const result<std::optional<int>> crashes = co_await outbox.claim(id);
    attempt_end end = crashes ? attempt_end::settled : attempt_end::failed;
    result<void> stored;
    if (!crashes) {
        stored = crashes.error();
    } else if (const std::optional<int> count = *crashes) {
        end = attempt_end::lost;
        if (*count < max_delivery_crashes)
            end = co_await attempt(owed, deployed);
        if (end == attempt_end::failed)
            stored = co_await outbox.release(id);
        else
            stored = co_await outbox.remove(id);
    }

    if (end == attempt_end::lost) {
        metrics_.add(metric::notifications_lost);
        deployments_.current()->warn(fmt::format("gave up delivering a result of session {} to {}",
                                                 owed.session_id, owed.observer));
    }
    if (!stored)
        warn_once(stored.error().message);
    if (end == attempt_end::failed && !draining_.stop_requested())
        schedule(id, clock::now() + delivery_retry_delay(owed.age(), clock::now() - began));
    else if (end != attempt_end::failed && stored)
        known_.erase(id);
    else if (end != attempt_end::failed)
        working_.spawn(retry_removal(id));
    --queue.running;
    start_due();
}

// The claim lasts meanwhile, so no server delivers it again.
task<void> notifier::retry_removal(std::string id) {
    for (bool tries_again = true; tries_again;) {
        tries_again = co_await async::sleep(outbox_poll_interval, draining_.get_token());
        const result<void> removed = co_await store_.notifications().remove(id);
        if (removed) {
            known_.erase(id);
            break;
        }
    }
}

task<notifier::attempt_end> notifier::attempt(const notification& owed,
                                              std::shared_ptr<runtime::deployment> deployed) {
    using enum stored_ending::state;
    journal::event_stream no_events(owed.session_id, deployed->policy().secrets);
    gate::plugin_session plugins(no_events, deployed->manifest().workspace,
                                 journal::session_folder(deployed->state_folder(), owed.session_id),
                                 false);
    const result<stored_ending> ending =
        co_await read_ending(store_.sessions(), owed.session_id, owed.last_seq, plugins);
    if (!ending) {
        warn_once(ending.error().message);
    } else if (ending->is == pruned) {
        co_return attempt_end::lost;
    } else if (ending->is == interrupted) {
        co_return attempt_end::settled;
    } else if (ending->is == has_result && !store_.has_one_deployment() &&
               ending->manifest_file != deployed->manifest().files.front().native()) {
        warn_once(fmt::format("an undelivered result waits for a server with the manifest {}",
                              support::printable_line(ending->manifest_file)));
    } else if (ending->is == has_result) {
        const result<void> called = co_await call_observer(
            *deployed, owed.observer, plugins, ending->result_line, stopping_.get_token());
        if (called) {
            last_warning_.clear();
            co_return attempt_end::settled;
        }
        if (stopping_.stop_requested())
            co_return attempt_end::failed;
        metrics_.add(metric::hook_failures);
        warn_once(fmt::format("a result is not delivered to {} yet: {}", owed.observer,
                              called.error().message));
    }
    co_return owed.age() < max_notification_age ? attempt_end::failed : attempt_end::lost;
}

void notifier::warn_once(const std::string& message) {
    if (std::exchange(last_warning_, message) != message)
        deployments_.current()->warn(message);
}

} // namespace belay::frontends
