import sqlite3
from contextlib import closing

import pytest

from onward.search.index import Contents, Document, Index, IndexKind
from onward.search.ranking import Query, rank

NOTES = {
    "Zahlungen verschoben": "Zahlung",
    "Die Warenkörbe werden nachts geleert": "Warenkorb",
    "Les journaux sont trop gros": "journal",
    "Service déployé hier": "déployer",
    "Desplegamos los viernes": "desplegar",
    "Configurações antigas removidas": "configuração",
    "Rinviati i pagamenti": "pagamento",
    "De bestellingen zijn mislukt": "bestelling",
    "Fakturorna skickas i morgon": "faktura",
    "Tietokannan varmuuskopio puuttuu": "tietokanta",
    "Ödemeleri erteledik": "ödeme",
    "İşlemler yavaş": "işlem",
    "Αναβολή των πληρωμών": "πληρωμή",
    "Αποτυχία του ελέγχου": "έλεγχος",
    "تم تأجيل المدفوعات": "مدفوعات",
    "Корзину переписали": "корзина",
    "Brak płatności": "płatność",
    "The label should say «Отложенные миграции» in the menu": "миграция",
}
ENGLISH = {
    "The planet is drawn last": "plan",
    "Upgraded docker images": "dock",
    "Never log a token": "tok",
    "Fix login redirect": "log in",
    "Packet loss": "how do we pack the files",
}


def search(texts, query):
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        index = Index(database, IndexKind("notes"), "")
        documents = [Document(number, "", [text], text, "{}") for number, text in enumerate(texts)]
        index.update({"task": "1"}, lambda key: Contents(documents))
        return [texts[place.position] for place in rank(index, Query(query, "", 10)).scores]


@pytest.mark.parametrize(("note", "query"), NOTES.items())
def test_one_word_finds_its_other_ending_in_a_short_note(note, query):
    assert search([*NOTES, *ENGLISH], query) == [note]


@pytest.mark.parametrize(("note", "query"), ENGLISH.items())
def test_english_is_not_stemmed_as_another_language(note, query):
    assert search([*NOTES, note], query) == []


def test_a_word_that_is_mostly_used_in_english_is_no_foreign_form():
    english = ["The planet is round", "A planet of the sun"]
    assert search(["Planet view", *english], "plan") == []


def test_the_form_that_was_asked_for_comes_first():
    notes = ["Zahlung offen", "Zahlungen offen", *ENGLISH]
    assert search(notes, "Zahlung") == ["Zahlung offen", "Zahlungen offen"]
    assert search(notes, "Zahlungen") == ["Zahlungen offen", "Zahlung offen"]
