"""Agents know only what they have seen. Here two whose eyes meet share where they believe something is.

Shows: reading and writing memory for a whole crowd, with no loop over agents.
"""

import ecs_attention as ea


class Rumour(ea.System, after=ea.AttentionSystem):
    def __init__(self, about: str, doubt: float = 0.2) -> None:
        """Each telling adds `doubt` to the uncertainty."""
        self.about, self.doubt = about, doubt

    def update(self, sim: ea.Simulation, dt: float) -> None:
        # A look lands only with a snapshot, so eye contact can begin only for those who have just taken one.
        lookers, seen = sim.snapshots.agents, sim.snapshots.focus
        at_someone = sim.holds(seen, ea.Fixation)
        lookers, seen = lookers[at_someone], seen[at_someone]
        mutual = sim[ea.Fixation.target][sim.rows_of(seen)] == lookers
        if not mutual.any() or not sim.has(self.about):
            return
        for tellers, listeners in ((lookers[mutual], seen[mutual]), (seen[mutual], lookers[mutual])):
            told = sim.recall(tellers, self.about)
            is_news = told["long"] & ~sim.recall(listeners, self.about)["long"]
            uncertainty = (told["uncertainty"][is_news] + self.doubt).clip(max=1)
            sim.encode(listeners[is_news], self.about, position=told["position"][is_news], uncertainty=uncertainty)
            sim.emit("told", tellers[is_news], listeners[is_news])


def main() -> None:
    with ea.Simulation() as sim:
        sim.add_object(name="treasure", shape="box", position=[0, 0, -50])
        sim.add_object(shape="plane", size=[30, 30])
        sim.add_crowd(count=12, area=[[-2, -2], [2, -2], [2, 2], [-2, 2]], facing=[0, 0], curiosity={"threshold": 0})
        sim.encode(sim.agents[:2], "treasure", uncertainty=0)
        sim.add_system(Rumour(about="treasure"))
        for _ in range(3):
            sim.run(seconds=2)
            print(f"{sim.time:2.0f} s: {sim.recall(sim.agents, 'treasure')['known'].sum()} of 12 know of the treasure")


if __name__ == "__main__":
    main()
