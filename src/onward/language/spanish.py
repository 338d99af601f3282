"""Spanish: the chief headings."""

HEADINGS = {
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
