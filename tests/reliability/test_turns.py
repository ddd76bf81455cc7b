"""Random conversations under the maintainer preset, against a model of whose turn it is.
GITBOX_SEEDS says how many."""
import itertools
import os
import random
import time
from dataclasses import dataclass

import pytest

from support.faults import NO_SYNCS
from support.home import FOLDED
from support.mails import T0, comment, ended, github, mbox, opened, review

SEEDS = range(int(os.environ.get("GITBOX_SEEDS", 10)))
ROBOTS = ["ci[bot]", "Copilot"]
ACTORS = ["me", "alice", "bob", *ROBOTS]
REASONS = ["review", "mention", "reply", "answer"]


@dataclass
class Event:
    mail: bytes
    reason: str  # that it gave when it happened; or ""
    post: int = 0


@dataclass
class Post:
    actor: str
    at: int
    is_on_code: bool
    mentions: bool


class Thread:
    def __init__(self, rng, number):
        self.rng, self.number = rng, number
        self.at = int(time.time()) - T0 - 9999
        self.author = rng.choice(ACTORS + [""])
        self.events, self.comments, self.open_reasons = [], {}, set()
        self.posts, self.mentioned = {}, None  # when, and by whom
        self.has_posted = self.is_finished = False
        if self.author:
            self.post(self.author, lambda text: opened(text, self.at, self.author, number=number))
        for _ in range(rng.randint(1, 9)):
            self.at += 10
            rng.choice([self.say] * 6 + [self.edit] * 2 + [self.request, self.close_or_reopen])()

    def add(self, mail, reasons=(), post=0):
        self.open_reasons |= set(reasons)
        self.events.append(Event(mail, "" if self.is_finished else "".join(reasons), post))

    def post(self, actor, build, id=0):
        is_person, mentions = actor not in ["me", *ROBOTS], self.rng.random() < 0.2
        answers = actor == self.author if self.author else is_person
        holds = [False, is_person and mentions, is_person and self.author == "me",
                 answers and self.has_posted and actor != "me"]
        self.add(build("@me" if mentions else "text"), [r for r, h in zip(REASONS, holds) if h], id)
        self.mentioned = (self.at, actor) if is_person and mentions else self.mentioned
        if actor == "me":
            self.has_posted, self.open_reasons = True, set()
        return mentions

    def say(self):
        actor, id = self.rng.choice(ACTORS), self.at
        kind = self.rng.choice([comment, comment, review])

        def build(text):
            return kind(text, self.at, id, actor, number=self.number)
        self.comments[id] = (actor, build, self.post(actor, build, id))
        if actor not in ROBOTS or actor == self.author:
            self.posts[id] = Post(actor, self.at, kind is review, self.comments[id][2])

    def edit(self):
        for id in self.rng.sample(sorted(self.comments), min(1, len(self.comments))):
            actor, build, mentioned = self.comments[id]
            adds = not mentioned and self.rng.random() < 0.5
            self.comments[id] = (actor, build, mentioned or adds)
            if id in self.posts:
                self.posts[id].mentions |= adds
            if adds and actor not in ["me", *ROBOTS]:
                self.mentioned = (self.at, actor)
            self.add(build(f"{'@me' * (mentioned or adds)} edit {self.at}"),
                     ["mention"] * (adds and actor not in ["me", *ROBOTS]), id)

    def request(self):
        self.add(github(f"/issue_event/{self.at}", "@x requested your review on: x", at=self.at,
                        actor=self.rng.choice(ACTORS[1:]), number=self.number,
                        reason="review_requested"), ["review"])

    def close_or_reopen(self):
        if not self.is_finished:
            self.add(ended("closed", self.at, number=self.number))
        elif self.author:
            self.add(opened("text", self.at, self.author, number=self.number))
        self.is_finished = not self.is_finished or not self.author

    def has_faded(self, at, actor):
        speakers = [actor] + [post.actor for post in self.posts.values() if post.at > at]
        return len(list(itertools.groupby(speakers))) > 6

    def is_answered(self):
        posts = list(self.posts.values())
        own = [post for post in posts if post.actor == "me"][-1]
        for post in reversed(posts[posts.index(own) + 1:]):
            before = [other for other in posts if other.at < post.at and other.actor != post.actor]
            is_for_me = before[-1] is own or (post.is_on_code and own.is_on_code)
            is_by_name = post.mentions and post.actor not in ROBOTS
            if self.author in ("", post.actor) and is_for_me and not is_by_name:
                return not self.has_faded(post.at, post.actor)
        return False

    def stands(self, reason):
        if reason == "mention":
            return not self.has_faded(*self.mentioned)
        return reason != "answer" or self.is_answered()

    @property
    def turn(self):
        return next((r for r in REASONS
                     if r in self.open_reasons and not self.is_finished and self.stands(r)), None)


@pytest.mark.parametrize("seed", SEEDS)
def test_what_makes_it_my_turn_is_never_read_or_folded(home, seed):
    rng = random.Random(seed)
    home.run("init", "--me", "me", "--preset", "maintainer", "--sources", "gitbox,github")
    threads = [Thread(rng, number) for number in range(1, 9)]
    queues = [list(thread.events) for thread in threads]
    while any(queues):
        mails = [queue.pop(0).mail for queue in rng.choices(queues, k=4) if queue]
        way = rng.choice(["deliver", "import", "sweep"])
        if way == "sweep":
            home.place(*mails)
            home.run("sweep", "--new", "--refile", env=NO_SYNCS)
        for mail in [mbox(mails)] * bool(mails) if way == "import" else mails * (way == "deliver"):
            assert home.run(way, input=mail, env=NO_SYNCS).err == ""

    assert home.sweep("--refile")["moves"] == 0
    for after in ([], ["sweep", "--rebuild", "--refile"]):
        if after:
            home.run(*after, env=NO_SYNCS)
        assert {entry["thread"]: entry["reason"] for entry in home.json("status")["your_turn"]} == {
            f"apache/kite#{thread.number}": thread.turn for thread in threads if thread.turn}
        stored = {one.mail: one for one in home.stored()}
        for thread in threads:
            for event in filter(lambda event: event.reason, thread.events):
                wordings = [e for e in thread.events if e is event or e.post == event.post != 0]
                latest = stored[wordings[-1].mail]
                assert latest.dir not in (FOLDED, ".GitBox.Bots") and "S" not in latest.flags


def test_a_robots_answer_stays_unread_in_any_order_of_arrival(new_home):
    at, robot = int(time.time()) - T0 - 9999, "dependabot[bot]"
    answers = [comment("Rebasing.", at + 2, 2, robot), comment("Rebased.", at + 3, 3, robot)]
    mails = [opened("Bump it", at, robot), comment("Please rebase.", at + 1, 1, "me"), *answers]
    for order in itertools.permutations(mails):
        home = new_home()
        home.run("init", "--me", "me", "--preset", "maintainer")
        for mail in order:
            home.run("deliver", input=mail, env=NO_SYNCS)
        assert [entry["reason"] for entry in home.json("status")["your_turn"]] == ["answer"]
        for stored in map(home.find, answers):
            assert stored.dir == ".GitBox.Mine" and "S" not in stored.flags
