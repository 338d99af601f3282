"""Italian: the chief headings."""

HEADINGS = {
    "dead-end": "vicoli ciechi, non (ha funzionato|funziona)",
    "next": "prossim[io] pass[io], passi successivi",
    "todo": "da fare",
    "rule": "regole, vincoli",
    "blocker": "domande aperte",
    "decision": "decisioni",
    "goal": "obiettiv[oi]",
    "now": "in corso",
    "done": "completato, ^fatto$",
    "status": "stato( attuale)?",
}
