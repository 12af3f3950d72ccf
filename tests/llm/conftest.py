import pytest

from corecast.llm.delivery import Route, deliver
from corecast.llm.jobs import Job
from corecast.llm.messages import Conversation
from corecast.llm.session import Session
from corecast.llm.settings import LLMSettings
from llm.scripted import serving


@pytest.fixture
def server():
    with serving() as scripted:
        yield scripted


@pytest.fixture
def ask(server, tmp_path):
    """One run over some threads, each a string of turns. Gives each one's last reply or its failure."""

    def run(*threads, route=None, **settings):
        defaults = {"llm_concurrency": 1, "llm_requests_per_minute": 10**6, "llm_tokens_per_minute": 10**9}
        session = run.session = Session(LLMSettings(**defaults | settings), tmp_path)
        outcomes = {}

        def job(thread):
            def save(keys, failure):
                outcomes[thread] = failure or session.replies.get(keys[-1]).text()

            return Job(lambda: Conversation("Be brief.", thread.split("/")), save)

        deliver(session, [job(thread) for thread in threads], route or Route())
        return [outcomes[thread] for thread in threads]

    return run
