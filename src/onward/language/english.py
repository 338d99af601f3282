"""English. `registry.py` says what each part is for, and `cues.py` how a cue is written."""

SPELLINGS = {
    "can't": "can not", "cannot": "can not", "cant": "can not", "won't": "will not",
    "let's": "let us", "lets": "let us", "i'll": "i will", "we'll": "we will", "i'm": "i am",
    "i'd": "i would", "we're": "we are", "you're": "you are", "it's": "it is", "that's": "that is",
    "what's": "what is", "where's": "where is", "there's": "there is", "you'd": "you would",
    "i've": "i have", "dead-end": "dead end", "off-limits": "off limits", "pls": "please",
    **{
        f"{verb}{ending}": f"{verb} not"
        for verb in "do does did is are was were has have had should would could must need".split()
        for ending in ("n't", "nt")
    },
}  # fmt: skip

CUES = {
    # Verbs that order a change, and verbs that order a look or some words.
    "@change": """add address adjust align apply build bump change clean commit complete configure
        connect convert create delete deploy develop disable drop edit enable export extend extract
        finish fix generate group implement improve increase inline install integrate make merge
        migrate move patch port publish push put rebase reduce refactor release remove rename
        replace resolve restore revert rewrite rotate set ship simplify speed split submit support
        switch tidy train tune update upgrade upload wire write""",
    "@look": """analyse analyze ask audit check compare confirm debug describe draft explain figure
        find get give inspect investigate list look mark measure mention open plan prepare read
        rerun reply research respond review run search send show spawn start summarise summarize
        tell test touch try use validate verify""",
    # How a sentence is built.
    "negation": "not, never, no, neither, nor, none, nothing, hardly",
    "supposition": "if, whether, unless, until, once, in case, maybe, perhaps, might, suppose",
    "contrast": "but, however, although, except",
    "joint": "and, so, please",
    "lead": """also, just, then, now, first, oh, ah, ok, okay, yeah, yes, hey, well, hmm, maybe,
        actually, can|could|would|will you, can we, let us, help me, go ahead, try to, time to,
        i want|need you to, i would like you to, i would like to, i want to,
        we|you need|have to""",
    "question": """^ what|why|where|when|which|who|how is|are|was|were|do|does|did|can|would|should,
        ^ is|are|was|were|does|did|should|shall it|this|that|there|we|i|the, ^ do we|i|you,
        ^ why""",
    "request": "^ can|could|would|will you",
    "change order": "^ @change, !make sure|sense",
    "order": "^ @change, ^ @look",
    "pointer": "it, this, that, these, those, them, same, above, again, instead, too, as well",
    # Short replies.
    "approval": """yes, yeah, yep, yup, yea, y, ok, okay, k, sure, alright, all right, fine, agreed,
        i agree, approve, approved, lgtm, sounds|looks good|great|fine|reasonable, makes sense,
        go ahead, go for it, do it|that|this|so|both|all|them, please do, ship it, proceed""",
    "soft approval": "ok, okay, k, alright, all right, fine",
    "nudge": """continue, go on, carry on, keep going, resume, resumed, pick up, pick it up,
        take over, next, go $, try again, retry, where were|are we, where we|you left off,
        what is next|left, done, restarted""",
    "greeting": """hi, hello, hey, good morning|afternoon|evening|night, thanks, thx, ty, thank you,
        great, good, nice, cool, perfect, awesome, bye, exit, quit, sorry, claude, codex""",
    "filler": """a, am, and, back, for, from, i, it, let us, now, onward, our, please, the, task,
        session, then, we, work, you, with, just, until, that, this, so""",
    "handover": """left off, last|previous session|conversation|agent, crashed, quota, usage limit,
        was|were doing|working""",
    "picking": "option, number, item, point, do, take, pick, choose, prefer, only, both",
    "the plan": "the|that|this|our plan, the … plan $",
    "wrap up": "commit, commits, push, pr, mr, pull request, merge, ship, rebase, amend, squash",
    "wrap-up filler": """git add, all, branch, change, changes, create, everything, draft, force,
        git, github, main, make, master, meaningful, message, new, open, origin, put, raise, remote,
        stage, submit, up, update, write""",
    # What the user wants.
    "prohibition": """^ do not, ^ never, ^ avoid, ^ no more|new, must|should|may|shall not|never,
        you can not, i|we do not want, is to not, ^ stop *ing, ^ hands off, ^ refrain from,
        under no circumstances, ^ nobody|nothing should|may|must, add no new,
        ask|tell me before|first, ask|confirm before|first, check with me, check with the user,
        ask the user, wait for my, without … asking|approval|permission|confirmation|sign-off,
        requires|require|needs|need … approval|permission|confirmation|sign-off|go-ahead,
        only after|with|if|when|once … approval|permission|confirmation|approve|say|ask|user,
        !do not know|see|understand|think|get|like|worry|mind|care|remember|have|hesitate|bother,
        !do not $, !never mind, !^ never *s|*ed|got|shown|done|seen|saw|been|ran|had,
        !should not have, !should not it|we|this|that|there|the""",
    "ban": """forbidden, forbid, forbids, prohibited, banned, off limits, on hold, a no-go,
        not allowed|permitted|ok|okay|acceptable|authorised|authorized, out of the question,
        not an option, a bad idea, dangerous""",
    "permission": """you may|can, feel free, go ahead, allowed, permitted, fine|ok|okay to,
        no need to ask|check|confirm, do not need|have to ask|check|confirm, do not hesitate,
        do not ask, may|can|free … without asking|approval|permission|confirmation""",
    "obligation": """must, ^ always, should always|stay|stick|only|remain, from now on,
        going forward, ^ in future, ^ in the future, ^ make sure, ^ be careful|sure, ^ beware,
        ^ remember to|that, ^ keep|preserve|maintain|prefer|stay|treat|leave|use, ^ stick to|with,
        ^ only @change, ^ only @look, ^ stop after|and|if|when|before, ^ @change only, ^ run only,
        ^ every|each time, ^ whenever, before|after each|every, directive, standing instruction,
        ^ rule $, we do not need, without *ing any, without breaking|changing|touching|dropping,
        ^ work on|in one|a, ^ @change … ; not, !must have *ed|been,
        !must be a|an|because|something|missing, !keep going|working|at, !^ always *s|*ed,
        !keep *ing, !use case|cases|of, !leave a""",
    # Those rules that can only be meant for the reader, and so count even in a pasted document.
    "plain rule": "^ do not, ^ never, ^ always, you must, from now on, ^ make sure, ask me",
    # A wish that is meant for later work too, and one that is only for the work at hand.
    "lasting": """^ always, ^ never, we|you always|never, we only, should|must always|never,
        from now on, going forward, ^ in future, ^ in the future, ^ next time, as a rule,
        ^ @change … in the future, ^ @look … in the future, ^ do not … in the future,
        ^ whenever you|we, ^ every|each time you|we, ^ remember to|that, ^ remember $, keep in mind,
        before|after|for|with|on each|every commit|push|pr|pull|release|change|merge|deploy,
        you forgot, i told you, i keep telling, as i said, we use|prefer … here|everywhere,
        we do not use, ^ in this project|repo|repository we,
        ^ use|no|only … in this project|repo|repository|codebase, every|each time $, i never want,
        ^ ask|check me|with … before|first, a habit, ever $, !never mind,
        !always|never *s|*ed|got|get|shown|done|seen|saw|been|ran|had|have""",
    "passing": """yet, for now, right now, this time, today, tonight, until, for|at the moment,
        for this, in this task|pr|change|branch|one|case|run|file, this session|conversation, i am,
        another agent, till, while, this once|morning|afternoon|evening|week, hold off, undo,
        that last, in the middle, !for this project|repo|repository|codebase|competition""",
    # A clause with such a cue names what is not wanted. After "rather", only its rest does.
    "unwanted": """no longer, you still|keep *ing, anymore, any more, no more, no need, need not,
        do not need|bother, not needed|necessary|required|wanted|worth, unnecessary, pointless,
        obsolete, useless, we|i do not use|want|care|do|keep|run, let us not, ^ stop, ^ quit,
        ^ skip, can skip|stop, ^ drop, ^ forget, ^ ignore, ^ leave … alone|out|me|my, ^ no,
        do not have to, any longer, is|are gone|out|dropped|dead|retired|deprecated, done with,
        give|gave up on, we|i dropped|stopped|removed, rid of, !^ no $""",
    "rather": "instead of, rather than, ^ not, switch|switched|moved|migrated|away from",
    "reminder": "do not forget|skip, never forget|skip, why did|do not, keep forgetting|skipping",
    "statement": """is|are|was|were|has|have|got|will|should|can|must|its|we|i|they|*ed, let us""",
    "trouble": """^ whats|which|how|what|where|why|who, any idea, broken, crash|crashes, flaky,
        typo, bug, fail|fails|failed|failing, error, missing, wrong,
        does|will|did not work|load|run|start""",
    "change of mind": """any more|longer, instead, ^ you can, bring … back, permanently,
        from now on, going forward, after all, no longer, anymore,
        switch|switched|switching|moved|migrated to|from, changed my|our mind, change of plan|plans,
        is|are fine|ok|okay|allowed, you may, you can now, feel free, go ahead and, myself,
        from here on, back to, replacing|replaced … with, now $, we now, ^ actually, !right|for now,
        !^ are|is|does … now""",
    "retraction": """^ stop it|that|this $, scratch|scrap|forget|ignore|cancel that, forget it,
        never mind, take that|it back, forget|ignore what i said, changed my mind,
        stop doing that|this""",
    # How a routine is asked for, besides an order. And what tells of the moment, and is none.
    "routine": """^ did|have|do you, ^ did|have we, ^ did not you|we, why did not, should, must,
        need|needs|have to, make sure, before you, when done|finished""",
    "news": "^ i have|am|just|got|get|was|see, ^ what|how|where|which, ^ why is|does|are",
    # Words that say too little of what a wish is about.
    "any subject": """also, again, always, never, each, every, before, after, afterwards, file,
        files, code, new, work, time, sure, thing, things, only, actually, think, well, great, done,
        here, yourself, yet, now, instead, remember, forgot, forget, anymore, longer, all, change,
        changes, recent, issue, issues, problem, fix, investigate, feel, free""",
    "unasked": """^ push|merge|deploy|publish|force-push|auto-merge, ^ run git push, ^ git push,
        ^ always push|merge|deploy|publish, may|free|allowed|permitted … push|merge|deploy|publish,
        push|merge|deploy|publish … without … asking|approval|confirmation|permission,
        !push|merge|deploy|publish with|via|through|using|by|only|conflicts,
        !merge|deploy *s is|are|need|live|go|take|run""",
    "no asking": "do not|never ask|confirm|wait … pushing|merging|deploying|push|merge|deploy",
    "dislike": "not, never, no, avoid, without, instead of, rather than, stop",
    "advice": "use, prefer, keep, always, switch to",
    # What the agent says.
    "offer": """want me to, if you want|like|prefer|wish, if you would like|prefer|rather,
        let me know, say the word, shall|should i, would you like, happy to, ready to @change,
        i can … next|now, your call""",
    "intent": "let me|us, i|we will, i am *ing, going to, i|we need to, ^ *ing, !let me know",
    "announcement": "^ let me|us, ^ i will, ^ now i|let, ^ next, ^ first, !let me know",
    "more to come": """^ next $, next step|steps|action|up, ^ next is|i|we, ^ remaining $, ^ todo $,
        still need|needs to, still to do, left to do, so far, i will report|wait|continue|check,
        ^ waiting, i am waiting, still running|working""",
    "failure": """dead end, did|does|will not work|help, wrong approach, approach was wrong,
        abandoned, abandoning, reverting|reverted … because|since, ruled out, no luck,
        made it|things worse, giving|gave up,
        tried … failed|fails|broke|conflicts|conflicted|worse|but, !i|we did|will not work,
        !^ does not help|work""",
    "tests pass": """test|tests|suite|specs … pass|passes|passed|passing|green, all green|passing,
        everything passes, !should|will|would|to pass,
        !first|second|review|cleanup|one|test pass""",
    "build passes": """compiles, builds clean|cleanly|fine, build|lint|typecheck passes|succeeds,
        lint|build|typecheck clean, lint|build|typecheck is clean""",
    "success": """^ done $, ^ all done|set, ^ fixed|implemented|added|finished|merged|pushed,
        ^ removed|renamed|updated|created|committed, is|are fixed|complete|done|implemented,
        now works, pr|branch|commit created|opened|pushed, i have completed|finished, works now""",
    # What names no subject in a prompt, besides the stop words.
    "common": """ahead, approach, first, get, go, going, let, like, make, more, need, next, no, not,
        now, ok, okay, one, out, proceed, still, up, want, yeah, yes""",
}

# In a heading, the first topic here with a phrase in it wins; a label must be one as a whole.
HEADINGS = {
    # What no longer holds, and is only kept.
    "old": """archived?, superseded, obsolete, outdated, historical, previous handoffs?,
        older notes, template$, old$, stale$, no longer \\w+, ^(old|original) (next|plan|todo)""",
    # An earlier state of the work, of which only rules, decisions and the like still hold.
    "past": r"""^(previous(ly)?|prior|earlier|former|older|past)(?! (attempts|approaches))( \w+)*,
        (previous|earlier|prior)$, (session|handoff) history, ^history$""",
    # What is not part of the task in hand.
    "later": r"""after (this|that|the current)( \w+)?$, future( \w+)?$, ^(for )?later$, someday,
        nice to haves?, post (mvp|launch|v\d), deferred( \w+)?$, parking lot, parked, icebox,
        long(er)? term, stretch goals?, low(er)? priority""",
    "done_when": """done when, definition of done, (pass|success|acceptance|exit|done) criteria,
        acceptance checks, what (success|done) looks like""",
    "out_of_scope": "out of (current )?scope, not in scope, non goals?",
    "dead-end": """dead ends?, (known )?traps?, (errors|issues) encountered, ^errors$,
        what failed, ruled out, what (did not|didnt|doesnt|hasnt) work(ed)?,
        (do not|dont) (retry|repeat), pitfalls?,
        (failed|abandoned|rejected) (approach|attempt|idea|option|alternative)e?s?,
        (things |already |approaches )?tried( and failed| already)?""",
    "next": r"""(immediate |recommended |suggested |exact )?next( (?!sessions?\b)\w+)?
        (steps?|actions?|tasks?|move),
        ^next \d [\w ]*(steps|actions|tasks), up next, next up, whats next,
        what (to do|comes) next, ^next$,
        ^next (recommended|suggested|planned|concrete|\w+ first) [\w ]*, ^then$, ^resume at$,
        immediate (actions?|priorities)""",
    # Work that is left, which gives the next actions where none are named.
    "todo": r"""to ?dos?, whats left, remaining( work| tasks| steps)?,
        not (yet \w+|started|done), outstanding( tasks| work)?,
        (ongoing|open|pending|active) (tasks|items|work|edits), pending, priorities,
        ^p[01]( active| urgent)?$, follow ?ups?, work plan, action items?, unfinished,
        ^(for the )?next (session|agent|time|phase|up), ^(how )?to (resume|continue),
        resume (steps|instructions), ^(pick(ing)? up|start|continue)( from)? here, to pick up,
        ^to (go|finish|ship|release|get)\b, ^do (this|these|next|now|first),
        what (you need )?to do, where to (start|begin)( \w+)*,
        still open, what remains, loose ends, open (threads|loops), known gaps, ^planned( \w+)?$,
        coming soon, stubbed, not implemented, half (done|finished),
        needs (work|doing|\w* ?implementation), (highest|top|first) priority,
        ^first (steps?|things?|move), ^your (first|next) \w+,
        ^before (merg|releas|launch|ship|deploy)\w*, left to,
        (needs?|yet) to be done, to be created, upcoming, whats missing""",
    "rule": r"""(hard |key |working )?rules?, constraints?, watch ?outs?, gotchas?, key knowledge,
        do nots?, donts?, never, not touched, guardrails?, invariants?, caveats?, warnings?,
        cautions?, (user )?preferences?, safety( points)?, conventions, important notes?,
        ^important$, must not, non negotiables?, to (preserve|keep|avoid|remember|know),
        keep in mind, known (limits|limitations), ^limitations$, requirements$, polic(y|ies),
        boundaries, working (with (this|the) user|agreements?|style), how (we|to) work, heads up,
        be careful, must know, before you \w+, frozen, things that will bite, footguns?,
        principles, guidelines, standing instructions, user (context|instructions|directives)""",
    "permission": "authori[sz](ed|ations?), ^permissions?$",
    "blocker": """blockers?, blocked( on| by)?, (known|open|current) (issues?|problems?|bugs),
        (open|unresolved) questions?, unresolved, unknowns, questions for, whats broken,
        needs? (your|user|human), current challenges, failing tests""",
    "waiting": "waiting( on| for)?, running jobs?",
    "decision": """(key |design |technical |architectural )?decisions?( made)?, decided,
        design choices, trade ?offs?""",
    "goal": r"""(overall |main |current |sprint |project |primary |immediate )?goals?,
        (main |current )?objectives?, mission, ^(\w+ )?intent$, ^purpose$,
        ^(the |your )?(task|job|ask)$, (original|user) (request|prompt), ^active issue$,
        ^problem( statement)?$,
        (what|why) we(re| are) (doing|building), ^motivation$""",
    "now": r"""current (sub ?task|task|phase|focus|work|\w+ focus|step), in progress, working on,
        ^(right )?now$, active (task|work), in flight, stopping point""",
    # What the project is, which stands in for a goal.
    "about": r"""^what (this|the)? ?\w+ is( about)?$, ^(the )?project$, ^about( this \w+)?$,
        ^(project |product )?(overview|background|description|context|brief)$,
        ^(project|product) (snapshot|summary)""",
    # A text that repeats the fields in short.
    "summary": """resume from here, tl ?dr, ^summary$,
        where (we are|(we|i) (left off|stopped)|things stand)""",
    "file": """(key |important |relevant |modified |changed )?files( changed| modified| touched)?,
        ^file$, inspected, ^changed$, ^generated$, ^deleted$, ^edited$, artifacts,
        ^working set$""",
    # Finished steps.
    "done": """done( so far)?, completed?, finished, (what )?shipped, recent (changes|work),
        accomplished, accomplishments, achievements, what works, whats (fully )?working, closed,
        what (was|has been|we|i) (built|did|changed), ^implemented,
        ^(resolved|fixed)( issues| bugs)?$""",
    "status": "(current |project )?(status|state)",
    "lesson": "(key )?lessons?( learned)?, learnings?, insights?, takeaways?",
    "assumption": """assumptions?, unverified( claims)?, not (verified|tested), untested,
        hypothes[ie]s""",
    "skill": "^(loaded )?skills?( loaded)?$",
    # Facts by their source: the user's, a tool's, and what was only proposed.
    "confirmed": "^(user confirmed|confirmed (facts|by the user)).*",
    "evidence": "^evidence( backed outputs)?$, ^test results?$, ^verified$, ^last (test )?run$",
    "suggestion": "suggestions?, ^consider$, ideas, recommendations",
    "command": """(useful |important |key )?commands, ^command$, verify, verification, ^check$,
        how to (run|test|verify|deploy|build), ^tests?$, quick (reference|start), ^testing$,
        ^(final )?validation( results)?$, ^(build|run)( and)?( run| test)?$,
        ^(dev|local) (setup|development), ^setup$""",
    "fact": r"(key )?(facts?|findings?), root cause, ^tree$, (known )?risks?, ^\w+ notes$",
    "step": r"plan, steps?, phases, ^phase \d+, backlog, checklist, roadmap, milestones, ^tasks$",
    # The labels at the head of a file.
    "branch": "^(git |current |working )?branch$",
    "updated": "^(last )?updated?( on| at)?$, ^date$, ^last (worked|modified|saved)$, ^as of$",
    "started": "^started$, ^created$",
    "place": "^(session|repo)$",
    "name": "^onward task$",
}

PATTERNS = {
    # Sentences.
    "goal": r"^\W*(?:(?:the|our|your) (?:\w+ )?(?:goal|job|task|aim|objective) (?:\w+ )?is\b"
    r"|.*\bthe (?:priority|purpose) is \w+ing|(?:hand-?off|plan) for \w+ing\b)",
    "next": r"\bnext (?:step|action|thing|move)s? (?:is|are|should be|would be)\b"
    r"|^\W*next (?:step|action)s?:|^\W*(?:next(?: up)?,|start by|begin by) \w",
    "dead-end": r"(?<!\d )\bfailed (?:\(|because)|(?-i:\b(?:does|did|is) NOT\b)",
    "blocker": r"\b(?:blocked (?:on|by|until)|awaiting|waiting (?:on|for) (?:the )?user)\b"
    r"|\buser has not yet\b",
    "todo": r"\b(?:still needs?|(?:needs?|yet|remains?|has|have) to be \w+(?:ed|en|ne|lt|un)"
    r"|not yet (?:implemented|done|written|built|run|wired|deployed))\b",
    "definition": r"(?-i:^(?!(?:It|There|That|Here) )[^.,:;]{2,60}"
    r"(?: is|(?<=[*`]),| =) (?:an?|the) [\w*-]+ .{10})",
    "about the file": r"\bthis (?:file|doc\w*|note|hand-?off)|hand-?(?:off|over)"
    r"|\b(?:next|new|fresh|later|future|another) (?:\w+ )?(?:agent|session|chat|conversation)"
    r"|^\W*(?:paste|read)\b|\b20\d\d-\d\d-\d\d\W*$"
    r"|^\W*(?:last )?updated\b|\bcheckpoint for\b",
    # Whole lines.
    "finished": r"\W{0,2}[\[(](?:done|completed?|resolved|fixed|closed|✓)\b[^\]()]{0,30}[\])]"
    r"|\W{0,2}~~|\W{0,4}(?:resolved|fixed|closed)\**[:：]"
    r"|(?:.*(?:[—–:→-] |\*\*|[(\[✅] ?))?(?-i:DONE|RESOLVED|FIXED|CLOSED)\b(?! (?-i:[A-Z]{2}))"
    r"|.*[—–→-] \**(?:now )?(?:done|resolved|fixed)\W*(?:$|(?:in|by|on|via) )"
    r"|.*[✅✔]\W*$|.*\((?:skipped|fixed|resolved)(?: (?:in|by|for|per) [^()]*)?\)\W*$",
    "nothing": r"(?:none|0$|nothing(?: failed|(?: \w+){0,2} block(?:ing|s|ed)[\w -]{0,40})?"
    r"|(?:there are |currently )?no (?:\w+ ){0,2}(?:block(?:ers?|ing \w+)|issues)"
    r"(?: (?:for|to) [\w -]{1,40})?|n/?a|tbd|unchanged)(?: (?:known|yet|active|open"
    r"|currently|identified|found|remain\w*|in progress|so far|at \w+ \w*|right now)){0,2}"
    r"[\W_]*(?:[—–(;,.-].*)?",
    # Words.
    "example": r"e\.g\.",
    "if resuming": r"if resuming|workstream\W",
    "phase": "phase",
    "sitting": "session|iteration|update|entry|day|hand-?off|checkpoint|status",
    "complete": "complete|done|resolved|fixed",
    "total": "(?:grand )?totals?:?|sum|average",
}

NAMES = {
    "why": "why reason rationale",
    # Columns, in lower case and without signs. Of several for one role, the first here wins.
    "change": """change changes description desc tagsmlflowrunname name runname experimentname
        experiment exp submission run idea ideatested hypothesis title method approach variant
        version model config notes note message""",
    "date": "date timestamp datetime starttime created createdat submitted when day time",
    "verdict": "verdict status state decision outcome conclusion result",
    "task": "competition task",
    "n": "n no index idx id",
    # Words in a metric's name.
    "score": "score metric result private test value objective",
    "lower": """loss logloss error err rmse rmsle mse mae mape smape mcrmse bpb bpc ppl perplexity
        nll wer cer fid brier crps latency time runtime duration elapsed seconds ms memory mem vram
        size cost rank rmspe msle mase rmsse wrmsse wape wmape nrmse rms medae mdape rae rse sse rss
        mad crossentropy xentropy xent ce bce cce mlogloss merror l1 l2 kl kld divergence deviance
        hinge huber pinball misclassification regret ece eer fpr fnr der ter aic bic lpips kid mpjpe
        ade fde epe absrel hausdorff hd95 chamfer levenshtein editdistance wasserstein
        falsenegative falsepositive falsenegatives falsepositives""",
    "higher": """acc accuracy auc auroc ap map f1 f2 precision recall r2 iou miou dice bleu rouge
        reward kappa qwk ndcg mrr gini elo throughput auprc aucpr mcc jaccard psnr ssim pearson
        spearman sharpe likelihood""",
    "resource": """memory mem vram time runtime duration elapsed seconds size cost rank files count
        rows""",
    "local": "oof cv val valid validation local holdout eval dev",
    "aside": "train training tr std stdev sd step steps epoch epochs number trial index private",
    "public": "lb public leaderboard live",
}
