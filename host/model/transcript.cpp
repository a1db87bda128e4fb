#include "model/transcript.hpp"

namespace belay::model {

void extend_transcript(transcript& out, const conversation& history, const protocol& format,
                       std::string_view reader, const constrained_calling* constrained) {
    for (const message& next : history.messages().subspan(out.messages)) {
        if (next.from == role::assistant && out.last_role && out.last_role != role::assistant)
            out.last_reply = out.text.size();
        const message plain = constrained ? constrained->as_text(next) : message();
        const message& written = constrained ? plain : next;
        format.append(out.text, written, out.last_role, next.author == reader);
        out.last_role = written.from;
        ++out.messages;
    }
}

} // namespace belay::model
