"""French: the chief headings."""

HEADINGS = {
    "dead-end": "impasses?",
    "next": "prochaines? [ée]tapes?",
    "todo": "[àa] faire",
    "rule": "règles, contraintes",
    "blocker": "blocages, questions ouvertes",
    "decision": "décisions",
    "goal": "objectifs?",
    "now": "en cours",
    "done": "terminé",
    "status": "état( actuel)?",
}
