"""Korean: the chief headings."""

HEADINGS = {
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
