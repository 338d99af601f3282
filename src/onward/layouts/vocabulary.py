"""What the headings, labels and sentences of other tools' notes mean: one table of synonyms."""

import re
from functools import cache

from onward.layouts import languages

# A topic is a kind of entry, a field of a task, or one of those explained here. Each phrase is a
# pattern. In a heading, the first topic with a phrase in it wins; a label must be one as a whole.
SYNONYMS = {
    # What no longer holds, and is only kept.
    "old": """archived?, superseded, obsolete, outdated, historical, previous handoffs?,
        older notes, template$, 归档, 已过时, アーカイブ""",
    "done_when": """done when, definition of done, (pass|success|acceptance|exit|done) criteria,
        acceptance checks, what (success|done) looks like,
        完成标准, 验收标准, 完了条件""",
    "out_of_scope": "out of (current )?scope, not in scope, non goals?, 不在范围, 范围外, 対象外",
    "dead-end": r"""dead ends?, (known )?traps?, (errors|issues) encountered, ^errors$,
        what failed, ruled out,
        what (did not|didnt|doesnt|hasnt) work(ed)?, (do not|dont) (retry|repeat), pitfalls?,
        (failed|abandoned|rejected) (approach|attempt|idea|option|alternative)e?s?,
        (things |already |approaches )?tried( and failed| already)?,
        失败原因, 失败的?(尝试|方案), 踩过的坑, 踩坑, 死路, 遇到的错误, ^错误(记录)?$,
        失敗した\w*, 試したこと""",
    "next": r"""(immediate |recommended |suggested |exact )?next( (?!sessions?\b)\w+)?
        (steps?|actions?|tasks?|move), ^next \d [\w ]*(steps|actions|tasks),
        up next, next up, whats next, what (to do|comes) next, ^next$,
        ^next (recommended|suggested|planned|concrete|\w+ first) [\w ]*,
        ^then$, ^resume at$, immediate (actions?|priorities),
        下一步, 下一动作, 接下来, 次のステップ, 次のアクション, 次にやること""",
    # Work that is left, which gives the next actions where none are named.
    "todo": r"""to ?dos?, whats left, remaining( work| tasks| steps)?, not (yet \w+|started|done),
        outstanding( tasks| work)?, (ongoing|open|pending|active) (tasks|items|work|edits),
        pending, priorities, ^p[01]( active| urgent)?$, follow ?ups?, work plan, action items?,
        unfinished, ^(for the )?next (session|agent|time|phase|up), ^(how )?to (resume|continue),
        resume (steps|instructions), ^(pick(ing)? up|start|continue)( from)? here, to pick up,
        ^to (go|finish|ship|release|get)\b, ^do (this|these|next|now|first), what to do, still open,
        what remains, loose ends, open (threads|loops), known gaps, ^planned( \w+)?$, coming soon,
        stubbed, not implemented, half (done|finished), needs (work|doing|\w* ?implementation),
        (highest|top|first) priority, ^first (steps?|things?|move), ^your (first|next) \w+,
        ^before (merg|releas|launch|ship|deploy)\w*, left to, future work,
        (needs?|yet) to be done, to be created, upcoming, whats missing,
        后续(工作|计划|任务|事项|步骤|$), 待(做|实现|开发), 遗留, 接手(顺序|步骤),
        待办, 待验证, 待处理, 待完成, 未完成, 剩余任务,
        残りの作業, 残タスク, 残課題, 未実装, 次回, 今後, 引き継ぎ手順""",
    "rule": r"""(hard |key )?rules?, constraints?, watch ?outs?, gotchas?, key knowledge, do nots?,
        donts?, never, not touched, guardrails?, invariants?, caveats?, warnings?, cautions?,
        (user )?preferences?, safety( points)?, conventions, important notes?, ^important$,
        must not, non negotiables?, to (preserve|keep|avoid|remember|know), keep in mind,
        known (limits|limitations), ^limitations$, requirements$, polic(y|ies), boundaries,
        working (with (this|the) user|agreements?|style), how (we|to) work, heads up, be careful,
        must know, before you \w+, frozen, things that will bite, footguns?,
        principles, guidelines, standing instructions, user (context|instructions|directives),
        须知, 原则, 规范, 边界, 方針, 陷阱, 限制, 红线, 铁律, 约定,
        约束, 规则, 注意事项, 禁止, 偏好, 制約, 注意点?$, ルール, 好み""",
    "permission": "authori[sz](ed|ations?), ^permissions?$, 授权, 許可",
    "blocker": """blockers?, blocked( on| by)?, (known|open|current) (issues?|problems?|bugs),
        (open|unresolved) questions?, unresolved, unknowns, questions for, whats broken,
        needs? (your|user|human), current challenges, failing tests,
        未决, 阻塞(项|点|$), 卡点, 已知问题, 待确认, 既知の問題, ブロッカー, 未解決""",
    "waiting": "waiting( on| for)?, running jobs?, 运行中",
    "decision": """(key |design |technical |architectural )?decisions?( made)?, decided,
        design choices, trade ?offs?, 决策, 决定, 取舍, 策略, 決定事項, 意思決定""",
    "goal": r"""(overall |main |current |sprint |project |primary |immediate )?goals?,
        (main |current )?objectives?, mission, ^(\w+ )?intent$, ^purpose$,
        ^(the |your )?(task|job|ask)$,
        (original|user) request, ^problem( statement)?$, what we(re| are) (doing|building),
        (当前|总体|项目|任务|测试|本次)?目标, 目的, ゴール, 目標""",
    "now": r"""current (sub ?task|task|phase|focus|work|\w+ focus|step), in progress, working on,
        ^(right )?now$, active (task|work), in flight, stopping point,
        当前任务, 当前阶段, 当前焦点, 进行中, 作業焦点, 現在のタスク, 現在の作業""",
    # What the project is, which stands in for a goal.
    "about": r"""^what (this|the)? ?\w+ is( about)?$, ^(the )?project$, ^about( this \w+)?$,
        ^(project |product )?(overview|background|description|context|brief)$,
        ^(project|product) (snapshot|summary),
        项目(概述|简介|概况|背景|一句话), ^背景$, プロジェクト概要""",
    # A text that repeats the fields in short.
    "summary": """resume from here, tl ?dr, ^summary$,
        where (we are|(we|i) (left off|stopped)|things stand), 摘要, 概要""",
    "file": """(key |important |relevant |modified |changed )?files( changed| modified| touched)?,
        ^file$, inspected, ^changed$, ^generated$, ^deleted$, ^edited$, artifacts,
        关键文件, 相关文件, 文件清单, ファイル一覧""",
    # Finished steps.
    "done": r"""done( so far)?, completed?, finished, (what )?shipped, recent (changes|work),
        accomplished, accomplishments, achievements, what works, whats (fully )?working, closed,
        what (was|has been|we|i) (built|did|changed), ^implemented,
        ^(resolved|fixed)( issues| bugs)?$,
        已实现, 最近变更, 已完成, 已收口, 已提交, 完了した\w*, 最近の\w*変更\w*""",
    "status": "(current |project )?(status|state), 当前状态, ^状态$, 现状, ステータス, 現状",
    "lesson": "(key )?lessons?( learned)?, learnings?, insights?, takeaways?, 教训, 经验, 学び",
    "assumption": """assumptions?, unverified( claims)?, not (verified|tested), untested,
        hypothes[ie]s, 假设, 未验证, 前提""",
    "skill": "^(loaded )?skills?( loaded)?$",
    # Facts by their source: the user's, a tool's, and what was only proposed.
    "confirmed": r"^(user confirmed|confirmed (facts|by the user)).*, ^用户确认\w*",
    "evidence": """^evidence( backed outputs)?$, ^test results?$, ^verified$,
        ^last (test )?run$, ^证据$, ^証拠$""",
    "suggestion": "suggestions?, ^consider$, ideas, recommendations, 建议, 提案",
    "command": """(useful |important |key )?commands, ^command$, verify, verification, ^check$,
        how to (run|test|verify|deploy|build), ^tests?$, quick (reference|start), ^testing$,
        ^(final )?validation( results)?$, ^(build|run)( and)?( run| test)?$,
        ^(dev|local) (setup|development), ^setup$, 命令, 验证, コマンド""",
    "fact": r"""(key )?(facts?|findings?), root cause, ^tree$, (known )?risks?, ^\w+ notes$,
        事实, 发现, 风险, 連絡事項""",
    "step": r"""plan, steps?, phases, ^phase \d+, backlog, checklist, roadmap, milestones, ^tasks$,
        计划, 步骤, 計画""",
    # The labels at the head of a file.
    "branch": "^(git |current |working )?branch$, ^分支$, ^ブランチ$",
    "updated": """^(last )?updated?( on| at)?$, ^date$, ^last (worked|modified|saved)$, ^as of$,
        ^(最后|最終)?更新(时间|日期|日時|日)?$, ^日期$""",
    "started": "^started$, ^created$",
    "place": "^(session|repo)$",
    "name": "^onward task$",
}
LASTING = ("rule", "dead-end", "decision", "lesson")
HEAD = ("branch", "updated", "started", "place", "name")
_WORKSTREAM = r"(?i)^\W*(?:if resuming|workstream\W|如果继续|如果恢复)\s*(.{1,60}?)[\s:：*]*$"
_LABEL = r"[^\w`\"'(\[]{0,6}([^\W_][^:：`.。\n]{0,60}?)[*_ ]{0,4}[:：](?!//)(?:\*\*|__)?\s*"
NOTHING = (
    r"(?i)[\W_]*(?:(?:none|0$|nothing(?: failed)?|no blockers?|n/?a|tbd|unchanged)"
    r"(?: (?:known|yet|currently|identified|found|"
    r"remaining|in progress|so far|at \w+ \w*|right now)){0,2}[\W_]*(?:[—–(;,.-].*)?"
    r"|(?:暂?无|没有|特?に?なし|変更なし)\W*|)"
)
# What a template leaves behind: <this>, [this], _a remark in italics_ or an example.
PLACEHOLDER = (
    r"(?:`?<[^<>]*>`?[\s-]*)+|\[[^\[\]]*\]|_[^_].*[.。)]_|(?:\*\*.*\*\* )?[(（](?:例[:：]|e\.g\.).*"
)


def of_heading(title: str, *, remarks: bool = True) -> str:
    """A remark in brackets counts only where the rest says nothing, or to say that it is old."""
    if _pattern("old", whole=False).search(_plain(title)):
        return "old"
    texts = map(_plain, (re.sub(r"[(（].*", "", title), title if remarks else ""))
    return next(
        (t for text in texts for t in SYNONYMS if _pattern(t, whole=False).search(text)), ""
    )


def of_label(label: str) -> str:
    plain = _plain(re.sub(r"[(（].*", "", label))
    for topic in SYNONYMS:
        if _pattern(topic, whole=True).fullmatch(plain):
            return topic
    # "Plan 1 失败原因" and "KEY LESSON" are labels; "Release decision" is the subject of a bullet.
    is_marked = label.isupper() or (len(label) < 12 and not label.isascii())
    return next((t for t in LASTING if is_marked and _pattern(t, whole=False).search(plain)), "")


def labelled(text: str) -> tuple[str, str]:
    """The topic of the label that the text begins with, if it is known, and the rest."""
    found = re.match(_LABEL, text[:100])
    topic = of_label(found[1]) if found else ""
    return (topic, text[found.end() :]) if found and topic else ("", text)


def has_label(text: str) -> bool:
    return bool(re.match(_LABEL, text[:100]))


def workstream(title: str) -> str:
    found = re.match(_WORKSTREAM, title)
    return found[1].strip(":： ") if found else ""


def _plain(text: str) -> str:
    """Lower-case words, without numbering, emoji, signs or code."""
    text = re.sub(r"`[^`]*`|['’]", "", text[:200].lower()).translate(languages.SIMPLIFIED)
    return re.sub(r"^(?:\d+ )+", "", " ".join(re.findall(r"[^\W_]+", text)))


@cache
def _pattern(topic: str, *, whole: bool) -> re.Pattern[str]:
    listed = ",".join(filter(None, (SYNONYMS[topic], languages.SYNONYMS.get(topic))))
    phrases = "|".join(" ".join(each.split()) for each in listed.split(","))
    phrases = phrases.translate(languages.SIMPLIFIED)
    return re.compile(phrases if whole else rf"(?<![a-z])(?:{phrases})(?![a-z]|(?<=[a-z])\d)")
