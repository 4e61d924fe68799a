import pytest

pytestmark = pytest.mark.asyncio

SMALL, LARGE = (80, 24), (140, 36)


@pytest.mark.parametrize(
    ("name", "size", "keys"),
    [
        ("opened", SMALL, []),
        ("decided", LARGE, ["right", "r", "down", "a"]),
        ("failed", SMALL, ["down"]),
        ("compared", LARGE, ["c", *["down"] * 5, "enter"]),
        ("summary", SMALL, ["a", "s"]),
        ("help", (80, 50), ["?"]),
    ],
)
async def test_screen(reviewing, run, name, size, keys):
    async with reviewing(run, size) as reviewer:
        await reviewer.settled()
        await reviewer.press(*keys)
        await reviewer.matches(name)


async def test_editor(reviewing, run):
    async with reviewing(run) as reviewer:
        await reviewer.press("e")
        await reviewer.retype("Your order is 4 cups of chai and a biscuit.")
        await reviewer.sees("biscuit.»")
        await reviewer.matches("editor")
