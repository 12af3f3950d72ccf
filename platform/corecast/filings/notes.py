"""Cut the statements' notes into titled parts."""


def find_notes(statements: str) -> list[tuple[str, str]]:
    return []
