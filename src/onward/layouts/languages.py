"""The chief headings in more languages, in the form of `vocabulary.SYNONYMS`."""

# A line each of Spanish and Portuguese; French and Italian; German, Russian and Korean.
SYNONYMS = {
    "dead-end": r"""no funcion[óa], não funcion(ou|a), intentos fallidos,
        impasses?, vicoli ciechi, non (ha funzionato|funziona),
        sackgassen?, тупики?, не сработало, 실패한\s?\w*""",
    "next": r"""pr[óo]xim[oa]s? (pass?os?|acci[óo]n|acciones), siguientes? pasos?,
        prochaines? [ée]tapes?, prossim[io] pass[io], passi successivi,
        nächste[rn]? schritte?, следующ\w+ (шаги?|действия), что дальше, 다음 ?(단계|작업)""",
    "todo": """pendientes?, pendências, pendentes?,
        [àa] faire, da fare,
        offene (aufgaben|punkte), осталось, 남은 ?작업, 할 일""",
    "rule": r"""reglas, restricciones, regras, restrições,
        règles, contraintes, regole, vincoli,
        regeln, einschränkungen, правила, ограничения, 규칙, 제약\w*, 주의 ?사항""",
    "blocker": """bloqueos, bloqueios, problemas con[oh]\\w+, preguntas abiertas,
        blocages, questions ouvertes, domande aperte,
        offene fragen, блокеры, открытые вопросы, 미해결""",
    "decision": r"""decisiones, decisões,
        décisions, decisioni,
        entscheidungen, решения, 결정\w*""",
    "goal": """objetivos?,
        objectifs?, obiettiv[oi],
        ziele?, цел[ьи], 목표""",
    "now": """foco a[c]?tual, en curso, em andamento,
        en cours, in corso,
        in arbeit, текущ(ая задача|ий фокус), 진행 ?중""",
    "done": r"""completado, ^hecho$, concluído,
        terminé, completato, ^fatto$,
        erledigt, сделано, выполнено, 완료\w*""",
    "status": """estado( actual| atual)?,
        état( actuel)?, stato( attuale)?,
        aktueller stand, статус, состояние, 현재 ?상태""",
}
# Traditional Chinese signs, each before the one that the table of synonyms has for it.
_PAIRS = (
    "歸归檔档過过時时標标準准驗验範范圍围敗败嘗尝試试錯错誤误動动來来後后續续計计劃划畫划務务遺遗辦办"
    "證证處处餘余紅红線线鐵铁約约規规則则項项權权決决點点問问題题確确認认運运捨舍當当階阶進进關关鍵键"
    "單单狀状態态現现訓训經经設设戶户據据議议實实發发風风險险驟骤間间順顺錄录須须"
)
SIMPLIFIED = str.maketrans(_PAIRS[::2], _PAIRS[1::2])
