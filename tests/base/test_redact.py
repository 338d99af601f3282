"""The secrets here are made up, and assembled so that no scanner mistakes them for real ones."""

import random
import string

import pytest

from onward.base.redact import NAMES, scrub
from onward.model import ID_LETTERS
from tests.transcripts import Claude, Codex

RANDOM = random.Random(7)


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(RANDOM.choices(letters, k=length - 1)) + "7"


def hexadecimal(length):
    return made_up(length, "0123456789abcdef")


SECRETS = {
    "sk-ant-api03-{}": made_up(80),
    "sk-proj-{}": made_up(48),
    "sk_live" + "_{}": made_up(24),
    "ghp_{}": made_up(36),
    "github_pat_{}": made_up(60),
    "glpat-{}": made_up(20),
    "hf_{}": made_up(34),
    "npm_{}": made_up(36),
    "pypi-AgEI{}": made_up(60),
    "xoxb-1234567890-{}": made_up(24),
    "AKIA{}": made_up(16, string.ascii_uppercase),
    "AIza{}": made_up(35),
    "KGAT_{}": hexadecimal(32),
    "SG.abcdefghijklmnopqrstuv.{}": made_up(43),
    "123456789:AA{}": made_up(33),
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}": made_up(43),
    "https://hooks.slack.com/services/T000/B000/{}": made_up(24),
    "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----": made_up(64),
    "-----BEGIN OPENSSH PRIVATE KEY-----\n{}": made_up(64),
    "postgres://app:{}@db.example.invalid/orders": "p@ss!word",
    "redis://:{}@localhost": "opensesame",
    "https://{}@git.example.invalid/r.git": made_up(40),
    "https://x.example.invalid/?a=1&token={}&b=2": made_up(12),
    "https://x.example.invalid/blob?sig={}": made_up(40),
    "PGPASSWORD={} psql": "swordfish",
    "export DB_PASS='{}'": "two words",
    "AWS_SECRET_ACCESS_KEY={}": made_up(20) + "/+" + made_up(18),
    "aws_secret_access_key = {}": made_up(40),
    "WANDB_API_KEY={}": hexadecimal(40),
    'wandb.login(key="{}")': hexadecimal(40),
    "wandb login --host=https://x.example.invalid {}": hexadecimal(40),
    "my neptune key is {}": hexadecimal(32),
    "GITHUB_PAT={}": "k3y" + made_up(17),
    "DB_PASSWORD=%{}": "Tr0ub4dor",
    "MAPS_KEY={}": made_up(24),
    '{{"username":"dev","key":"{}"}}': hexadecimal(32),
    '{{\\"client_secret\\": \\"{}\\"}}': made_up(20),
    "password: {}": "hunter2",
    "the password is {}": "Tr0ub4dor&3",
    "my api key is {}": made_up(24),
    "Server=db;Pwd={};Database=x": "s3cretive",
    "AccountKey={};": made_up(60) + "==",
    "密码：{}": "mima2026",
    "mysql -u root -p{} orders": "letmein",
    "deploy --password {}": "correcthorse",
    "deploy --api-key={}": made_up(10),
    "curl -u admin:{} localhost": "trustno1",
    "curl -H 'Authorization: Bearer {}'": made_up(30),
    "Authorization: Basic {}": "ZGV2OnBhc3M=",
    "sshpass -p {} ssh host": "qwertyuiop",
    'os.environ["DB_PASSWORD"] = "{}"': "Hunter2!x",
    "DB_PASSWORD_PROD={}": "Hunter2x9",
    "API_KEY_2={}": hexadecimal(32),
    'password    = "{}"': "aligned one",
    'password: str = "{}"': "typed one",
    "**Password:** {}": "Bold2!x",
    "<password>{}</password>": "inxmlform",
    "db:\n  password: {}": "yamlword",
    "AWS_SECRET_ACCESS_KEY=/{}": made_up(39),
    "postgres://u:{}@db/x": "pa/ss123",
    "ALTER ROLE reports PASSWORD '{}';": "gr33nTea",
    "ALTER USER ops IDENTIFIED BY '{}'": "lantern",
    "&& echo {} | podman login -u ci --password-stdin": made_up(14),
    "mongosh --username ci -p {}": made_up(14),
    "keytool -importcert -keypass {}": made_up(14),
    "gh secret set DEPLOY_KEY --body {}": made_up(14),
    "the password of the test account is {}": made_up(14),
    "测试库的密码改成{}": made_up(14),
    "パスワードは{}です": made_up(14),
    "a <private>{}</private> b": "my diagnosis",
    "<PRIVATE>never closed {}": "my salary",
}


@pytest.mark.parametrize("shape", SECRETS)
def test_a_secret_is_removed_once_and_for_all(shape):
    cleaned = scrub(f"before {shape.format(SECRETS[shape])}\nafter")
    assert SECRETS[shape] not in cleaned
    assert cleaned.startswith("before ")
    assert scrub(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        f"commit {hexadecimal(40)} and 89f3cd0",
        "session 01a2ac2a-8f6a-73d0-9db5-d6fe195d0682",
        "the idempotency key is 01a2ac2a-8f6a-73d0-9db5-d6fe195d0682",
        "Keep the --password option optional, and PASSWORD_FILE=/run/secrets/db",
        "second_pass=0.95 token: src/auth/token_v2.py:40-95 token_count=12345678",
        'fetch(url, {credentials: "same-origin"}); docker run mysql -p3306:3306',
        "Wrap secrets in <private> tags or `<private>`, and keep this",
        "It starts with -----BEGIN RSA PRIVATE KEY----- and the rest stays",
        "token = lexer.next_token()",
        "PASSWORD_MIN_LENGTH=12 TOKEN_TTL=30minutes PASSWORD_HASHER=bcrypt",
        "backward_pass: 340ms on feature/sk-1187-split-the-billing-module",
        "Return PKey<Private> from load, and never log it",
        "密码是用bcrypt加密的",
        "password = request.form['password']",
        "def login(password: str, api_key=None): connect(password=password)",
        "api_key = settings.API_KEY",
        "export GITHUB_TOKEN=$TOKEN PASSWORD=${PASSWORD}",
        "max_tokens=4096, pad_token='[PAD]', sort(key=len), primary_key=True",
        "Never log the password or the secret key",
        "The password is required, and the token is invalid",
        "97 passed; bypass=yes; PASS: TestTotals2",
        "git@example.invalid:team/repo.git and http://localhost:8000/a@b",
        "sk-learn-compatible-estimators and task-1234567890abcdefghijklmn",
        "pytest tests/test_token.py::test_password_reset -p no:cacheprovider",
        "src/auth/credentials.ts:77, password.py:120-140 and token: lexer.rs:1234:5",
        f"the cache key is {hexadecimal(40)}, and the key commit is {hexadecimal(40)}",
        "set PASSWORD=%DB_PASSWORD% or password=%s",
        "用户 → é, with\ttabs\nand lines",
    ],
)
def test_ordinary_text_stays_intact(text):
    assert scrub(text) == text


@pytest.mark.parametrize("host", [Claude, Codex])
def test_no_planted_secret_reaches_a_file_or_a_brief(task, host):
    planted = [shape.format(secret) for shape, secret in SECRETS.items()]
    agent = host(task)
    task.notes([{"kind": "fact", "text": f"x {text}", "why": text} for text in planted])
    task.write(
        "output.txt", "".join(f"FAILED a.py::t[{text}]\n" for text in planted) + "1 failed in 1s"
    )
    task.onward("check", "--", "cat", "output.txt")
    (task.root / "output.txt").unlink()
    for text in planted:
        agent.user(f"Always use {text}").run(f"pytest {text}", f"Error: {text}", code=1)
        agent.say(f"It did not work: {text}").plan({f"Use {text}": "pending"}).begin(text)
    shown = task.onward("resume", "--json") + task.onward("checkpoint") + task.onward("log")
    everything = shown + b"".join(task.stored().values()).decode()
    assert [secret for secret in SECRETS.values() if secret in everything] == []


def test_a_secret_typed_into_the_file_is_not_shown(task):
    path = ".onward/tasks/migrate/task.md"
    task.write(
        path, task.read(path) + "## Facts\n- password: hunter2\n## Mine\npassword: hunter3\n"
    )
    assert "hunter" not in task.onward("show", "--json")


def test_strings_from_either_config_are_dropped(task, home):
    task.write(".onward/config.toml", 'redact = ["Acme Corp"]\n')
    (home / ".config/onward").mkdir(parents=True)
    (home / ".config/onward/config.toml").write_text('redact = ["Bluebird"]\n')
    task.note("fact", "Acme Corp calls it Bluebird")
    assert task.texts() == ["[redacted] calls it [redacted]"]


def test_a_private_string_is_also_found_as_a_branch_or_a_file_spells_it():
    text = "acme-corp/fix, ACME_CORP.py, it and globexed"
    assert (
        scrub(text, ["Acme Corp", "IT", "Globex"])
        == "[redacted]/fix, [redacted].py, it and globexed"
    )


def test_no_id_is_taken_for_a_secret_or_for_the_name_of_one():
    chance = random.Random(1)
    starts = [name for name in NAMES if set(name) <= set(ID_LETTERS)] * 200
    ids = [(start + "".join(chance.choices(ID_LETTERS, k=8)))[:8] for start in starts]
    ids += [("".join(chance.choices(ID_LETTERS, k=8)) + end)[-8:] for end in starts]
    forms = ("exp-{}", "1a2b3c4 snapshot {}", "Noted fact {} (agent): entry-802-221.")
    forms += ("Superseded rule {0} by {0}: use entry-802-221.",)
    texts = [form.format(id) for id in ids for form in forms]
    assert [text for text in texts if scrub(text) != text] == []


@pytest.mark.parametrize("lead", ["dbpasswd is", "set mypasswd to", "the pwd2user is"])
def test_a_name_that_is_spelt_like_an_id_still_names_a_secret(lead):
    assert scrub(f"{lead} Tr0ub4dor3") == f"{lead} [redacted]"


def test_a_huge_word_is_judged_by_its_start(monkeypatch):
    judged = []
    monkeypatch.setattr("onward.base.redact._is_random", judged.append)
    scrub("g9532v" * 5_000 + "W" + "32vcg95" * 5_000)
    assert list(map(len, judged)) == [300]
