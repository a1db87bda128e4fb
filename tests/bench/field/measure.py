"""Compares runtimes and sizes, and judges the goals. field.sh runs it."""

import argparse
import os
import statistics
import sys
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path

from trial import BUILD, Figures, Runtime, belay, floor, peer, run, write_files

NODE = "node/bin/node"
PEERS = {
    "fantasy": peer("fantasy/fantasy-peer"),
    "rig": peer("rig/release/rig-peer"),
    "Vercel ai": peer(NODE, "peers/vercel_ai.mjs"),
    "@openai/agents": peer(NODE, "peers/openai_agents.mjs"),
    "Claude Agent SDK": peer(NODE, "peers/claude_agent_sdk.mjs"),
}
STREAMED_TOKENS = 200_000


@dataclass
class Bench:
    workspace: Path
    files: list[Path]
    rounds: int
    missed: int = 0

    def compare(
        self, entrants: dict[str, tuple[Runtime, int]], words: int = 1
    ) -> dict[str, Figures]:
        """Each runtime's medians at its number of steps. They take turns, so load falls on all."""
        turns = [
            {
                name: astuple(run(runtime, self.workspace, self.files[:steps], words))
                for name, (runtime, steps) in entrants.items()
            }
            for _ in range(self.rounds)
        ]
        columns = {name: zip(*(turn[name] for turn in turns), strict=True) for name in entrants}
        return {name: Figures(*map(statistics.median, its)) for name, its in columns.items()}

    def goal(self, what: str, ratio: float, least: float = 0, most: float = float("inf")) -> None:
        met = least <= ratio <= most
        self.missed += not met
        bound = f"at least {least}" if least else f"at most {most}"
        print(f"  {what:<52}{ratio:6.2f} times, {bound}: {'met' if met else 'MISSED'}", flush=True)

    def peers(self) -> None:
        runtimes = {"floor": floor, "Belay": belay(), **PEERS}
        short, long = (
            self.compare({name: (runtime, steps) for name, runtime in runtimes.items()})
            for steps in (50, 500)
        )
        print(f"{'':<18}{'Start, ms':>10}{'Gap at 50':>11}{'At 500':>9}{'Peak, MiB':>11}")
        for name, its in short.items():
            print(
                f"{name:<18}{its.start_ms:10.1f}{its.gap_ms:11.3f}{long[name].gap_ms:9.3f}"
                f"{its.memory_mib:11.1f}"
            )
        for what, table, figure, least, most in [
            ("gap at 50 steps", short, "gap_ms", 3.5, 4),
            ("gap at 500 steps", long, "gap_ms", 15, 2.5),
            ("start", short, "start_ms", 1, 2.5),
            ("peak memory", short, "memory_mib", 1.25, None),
        ]:
            of = {name: getattr(its, figure) for name, its in table.items()}
            best = min(of[name] for name in PEERS)
            self.goal(f"{what}: the best peer over Belay", best / of["Belay"], least=least)
            if most:
                self.goal(f"{what}: Belay over the floor", of["Belay"] / of["floor"], most=most)

    def streaming(self) -> None:
        core = str(min(os.sched_getaffinity(0)))
        pinned = (lambda port, home: ["taskset", "-c", core, *belay()(port, home)], 1)
        seconds = self.compare({"Belay": pinned}, STREAMED_TOKENS)["Belay"].answer_s
        print(f"Streaming on one core: {STREAMED_TOKENS / seconds:,.0f} tokens a second")

    def sizes(self) -> None:
        def with_tools(count: int) -> Runtime:
            library = BUILD / "tests/bench/libmany_tools.so"
            return belay({"use": str(library), "config": {"count": count}})

        def with_hooks(count: int) -> Runtime:  # Each copy hooks a call before and after it.
            return belay(*({"use": "workspace_guard", "name": f"g{n}"} for n in range(count // 2)))

        pairs = {
            "steps": (500, lambda count: (belay(), count)),
            "more tools": (50, lambda count: (with_tools(count), 50)),
            "more hooks": (10, lambda count: (with_hooks(count), 50)),
        }
        for noun, (usual, entrant) in pairs.items():
            table = self.compare({f"{n} {noun}": entrant(n) for n in (usual, usual * 10)})
            for name, its in table.items():
                print(
                    f"{name:<18}start {its.start_ms:5.1f} ms, gap {its.gap_ms:.3f} ms, "
                    f"peak {its.memory_mib:.1f} MiB"
                )
            small, large = (astuple(its)[:3] for its in table.values())
            worst = max(after / before for before, after in zip(small, large, strict=True))
            self.goal("the most that a figure grew", worst, most=10)


def main() -> int:
    parts = {"peers": Bench.peers, "streaming": Bench.streaming, "sizes": Bench.sizes}
    parser = argparse.ArgumentParser(prog="field.sh")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), write_files(Path(scratch), 5000), options.rounds)
        for part in options.parts or parts:
            parts[part](bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
