"""Portuguese: the chief headings."""

HEADINGS = {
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
