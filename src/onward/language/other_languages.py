"""The languages of which Onward knows only the chief headings."""

SPANISH = {
    "dead-end": "no funcion[óa], intentos fallidos",
    "next": "pr[óo]xim[oa]s? (pasos?|acci[óo]n|acciones), siguientes? pasos?",
    "todo": "pendientes?",
    "rule": "reglas, restricciones",
    "blocker": "bloqueos, problemas conocidos, preguntas abiertas",
    "decision": "decisiones",
    "goal": "objetivos?",
    "now": "foco actual, en curso",
    "done": "completado, ^hecho$",
    "status": "estado( actual)?",
}
PORTUGUESE = {
    "dead-end": "não funcion(ou|a)",
    "next": "pr[óo]ximos? passos?",
    "todo": "pendências, pendentes?",
    "rule": "regras, restrições",
    "blocker": "bloqueios, problemas conhecidos",
    "decision": "decisões",
    "goal": "objetivos?",
    "now": "foco atual, em andamento",
    "done": "concluído",
    "status": "estado( atual)?",
}
FRENCH = {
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
ITALIAN = {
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
GERMAN = {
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
RUSSIAN = {
    "dead-end": "тупики?, не сработало",
    "next": r"следующ\w+ (шаги?|действия), что дальше",
    "todo": "осталось",
    "rule": "правила, ограничения",
    "blocker": "блокеры, открытые вопросы",
    "decision": "решения",
    "goal": "цел[ьи]",
    "now": "текущ(ая задача|ий фокус)",
    "done": "сделано, выполнено",
    "status": "статус, состояние",
}
KOREAN = {
    "dead-end": r"실패한\s?\w*",
    "next": "다음 ?(단계|작업)",
    "todo": "남은 ?작업, 할 일",
    "rule": r"규칙, 제약\w*, 주의 ?사항",
    "blocker": "미해결",
    "decision": r"결정\w*",
    "goal": "목표",
    "now": "진행 ?중",
    "done": r"완료\w*",
    "status": "현재 ?상태",
}

LANGUAGES = (SPANISH, PORTUGUESE, FRENCH, ITALIAN, GERMAN, RUSSIAN, KOREAN)
HEADINGS = {topic: ", ".join(language[topic] for language in LANGUAGES) for topic in SPANISH}
