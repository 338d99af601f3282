"""German: the chief headings."""

HEADINGS = {
    "dead-end": "sackgassen?",
    "next": "nächste[rn]? schritte?",
    "todo": "offene (aufgaben|punkte)",
    "rule": "regeln, einschränkungen",
    "blocker": "offene fragen",
    "decision": "entscheidungen",
    "goal": "ziele?",
    "now": "in arbeit",
    "done": "erledigt",
    "status": "aktueller stand",
}
