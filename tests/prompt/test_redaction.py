"""Secrets are taken out before anything is kept or sent, and ordinary text is not."""

import mempin
import pytest
from chatting import Extractor, messages, say

# In parts, so that no scanner takes this file for a leak.
KEY = "sk-" + "proj-Zq81mVt0aLp4Xc7Rn2Bd9Kw3"
PEM = "-----BEGIN {0}-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END {0}-----"
SECRETS = [
    ("Use {} for the staging bot.", KEY),
    ("export GH_TOKEN={}", "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"),
    ("The id is {}, on the old account.", "AKIA" + "Q3EGRT5YH2MXW7LB"),
    ("Authorization: Bearer {}", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiJhbmEifQ.c2lnbmVkX2J5X21l"),
    ("Here it is:\n{}\nThanks.", PEM.format("PRIVATE KEY")),
    ("Pay with {}, please.", "4111 1111 1111 1111"),
    ("It is postgres://app:{}@db.example.com/shop", "v3lvet@9"),
    ('{{"client_secret": "{}"}}', "f8Kq2LmZ0pXw7Rt5Vb1N"),
    ("my wifi password is {}", "Otter!441"),
    ("{} is my password", "Otter!441"),
    ("my PIN is {}", "4821"),
    ("Mein WLAN-Passwort lautet {}", "Dachs2024!"),
    ("mon mot de passe est {}", "Loutre#77"),
    ("mi contraseña es {}", "Nutria_903"),
    ("la mia password è {}", "Lontra.55x"),
    ("a minha senha é {}", "Lontra#12"),
    ("mijn wachtwoord is {}", "Otter#2718"),
    ("la clave del wifi es {}", "Nutria903"),
    ("mot de passe\u00a0: {}", "Loutre123"),
    ("my password\u2019s {}", "Otter441x"),
    ("my pass is {}", "Otter441x"),
    ("Password:\n{}", "Otter441x"),
    ("**Password:** {}", "Otter441x"),
    ("**Password**: {}", "Otter441x"),
    ("password - {}", "Otter441x"),
    ("<password>{}</password>", "Otter441x"),
    ("the wifi password is {}", "sunflower"),
    ("user: ana\npassword: {}", "sunflower"),
    ("CI_TOKEN={} ZONE=eu", "blue-otter-river-2718"),
    ("API_KEY={}", "blue-otter-river-2718"),
    ("DB_PASSWORD={}", "sunflower"),
    ("my password is {} and my name is ana", "Sunflower"),
    ("my password is {}", "Windows2024!"),
    ("my password is {}", "P@ss.word1"),
    ("I changed my password from {}.", "Otter441x to Tiger33y"),
    ("SECRET_KEY = '{}'", "x7(k2!q9z@w4m^p8r1t5v3"),
    ("Server=db;Password={};Database=prod", "Otter441x"),
    ("https://example.com/?api_key={}&city=porto", "f8Kq2LmZ0pXw7Rt5Vb1N"),
    ("mysql -u root -p{} shop", "Otter441x"),
    ("curl -u ana:{} example.com", "Otter441x"),
    ("Authorization: Basic {}", "YW5hOk90dGVyNDQx"),
    ("Pay the invoice with {}.", "4111 1111 1111 1111"),
]
ORDINARY = [
    "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    "My order number is 4111111111111111.",
    "The id is 5d0c7a52-1b6e-4f3a-9c21-7e8d40aa13f6.",
    "I forgot my password again, and the password is too long anyway.",
    "The password is hashed with argon2id.",
    'password = os.environ["DB_PASSWORD"]',
    "Set OPENAI_API_KEY=<your key> first.",
    "The key is practice, and the token limit is 128000.",
    "Call hf_hub_download_with_retries on postgres://user:password@localhost/db.",
    "Ring +44 20 7946 0958 after 17:30.",
    "My gym pass expires on 2027-03-01, and my bus pass is monthly.",
    "My boarding pass is LH1234.",
    "I need to pass AZ-900, and to pass --no-cache-dir to pip.",
    "first pass: 1200 rows",
    "Mein Pass ist deutsch.",
    "La fecha clave es 2027.",
    "La mia parola preferita è farfalla.",
    "My password manager is Bitwarden.",
    "I use 1Password as my password manager.",
    "I reset my password at 10:30am on Monday.",
    "I forgot my password for ana_92.",
    "The primary key is 5d0c7a52-1b6e-4f3a-9c21-7e8d40aa13f6.",
    "The key is reports/2024/q3-summary.pdf.",
    "password:\n  min_length: 12",
    "def login(name, password=None):",
    "mysql --port 3306 -p shop",
]


def captured(text):
    with mempin.Memory(path=":memory:", domain="ana") as memory:
        memory.capture(messages(text))
        return memory.recent()[0].content


@pytest.mark.parametrize(("frame", "secret"), SECRETS, ids=[frame[:24] for frame, _ in SECRETS])
def test_a_secret_goes_and_its_sentence_stays(frame, secret):
    assert captured(frame.format(secret)) == frame.format("[secret]")


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_survives(text):
    assert captured(text) == text


def test_what_people_and_models_say_is_stored_without_it(store):
    memory = store.open()
    result = memory.call("memory_write", {"content": f"Tool {KEY}", "concepts": [KEY]})
    assert "[secret]" in result.text
    memory.import_(items=[{"content": f"Imported {KEY}", "speaker": "user"}])
    say(memory, f"I deploy the shop with {KEY}", f"I will use {KEY}", thread="chat")
    memory.context(messages=messages(f"Can I deploy with {KEY}?"), thread="next")
    assert ["[secret]" in item.content for item in memory.export()] == [True] * 4
    assert not store.holds(KEY[-12:])


def test_the_applications_own_write_is_exact_but_no_model_is_shown_it(store):
    embedded, extractor = [], Extractor()

    def embed(texts):
        embedded.extend(texts)
        return [[1.0, len(text)] for text in texts]

    memory = store.open(embedder={"model": "m", "embed": embed}, extractor=extractor)
    for turn in ({}, {"speaker": "user"}):
        written = memory.write(f"I deploy with {KEY}", **turn)
        assert KEY in memory.get(written.id).content
    memory.extract()
    read = memory.call("memory_read", {"query": "deploy"})
    for shown in (embedded, extractor.requests, read, memory.context("deploy"), memory.profile()):
        assert "[secret]" in repr(shown)
        assert KEY not in repr(shown)


CHAT = ("Help me to log in.", "What is your password?", "Otter!441", "Otter!441 is easy to guess.")


def test_a_password_that_is_asked_for_or_repeated_goes_too(store, memory):
    memory.capture(messages(*CHAT), thread="chat")
    turns = [{"content": turn["text"], "speaker": turn["role"]} for turn in messages(*CHAT)]
    memory.import_(items=turns)
    memory.call("memory_write", {"content": "The password is Otter!441. Type Otter!441 twice."})
    assert memory.stats().memories == 7
    assert not store.holds("Otter!441")


def test_a_hosted_service_is_not_sent_it(service):
    service.reply = lambda _: (200, {"stored": True, "atom_id": "a", "items": []})
    hosted = {"backend": "mnemoverse", "api_key": "test-key-7f3a9c51d2", "base_url": service.url}
    with mempin.Memory(domain="ana", **hosted) as memory:
        memory.call("memory_write", {"content": f"Wrote {KEY}"})
        memory.call("memory_read", {"query": f"Find {KEY}"})
        memory.context(f"Is my deploy key {KEY} valid?")
    assert len(service.requests) >= 3
    assert KEY not in repr([body for _, _, body in service.requests])


def test_it_can_be_switched_off(store):
    memory = store.open(redact=False)
    memory.capture(messages(f"Use {KEY}"))
    assert memory.recent()[0].content == f"Use {KEY}"
