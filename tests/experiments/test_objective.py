import pytest


def best(task, table):
    task.onward("experiment", "import", "-", stdin=table.replace(" / ", "\n"))
    data = task.json("experiment", "list")
    return data["summaries"]["migrate"]["best"]


@pytest.mark.parametrize(
    ("table", "number"),
    [
        ("name,train_acc,eval_acc / a,0.99,0.7 / b,0.9,0.8", 2),
        ("name,fold0_auc,auc / a,0.99,0.7 / b,0.9,0.8", 2),
        ("name,width,auc / a,512,0.7 / b,64,0.8", 2),
        ("name,auc,fold / a,0.99,1 / b,0.8,", 2),
        ("name,auc,status / a,0.99,target leak / b,0.8,keep / c,0.9,pruned / d,0.9,running", 2),
        ("name,auc,status / a,0.7, / b,0.8,fixed the leak", 2),
        ("name,score,status / a,90,keep / b,70,keep / c,95,discard", 2),
        ("name,val_loss,val_auc,lb / a,0.2,0.8,0.79 / b,0.3,0.9,0.89", 2),
        ("name,train_loss / a,0.2 / b,0.1", None),
        ("name,width,spin / a,2,3 / b,1,4", None),
    ],
)
def test_only_what_can_rank_does(task, table, number):
    assert best(task, table) == number
    assert "experiment objective" in task.onward("resume")


def test_the_user_s_choice_ranks_all_and_outlives_a_rewrite(task):
    assert best(task, "name,oof,lb,private lb / a,1,4,7 / b,2,3,5 / c,3,5,6") == 3
    task.onward("experiment", "objective", "OOF", "--lower", "--quota", "5")
    task.onward("experiment", "add", "Never sent", "--metric", "oof=9")
    assert "1 of 5" in task.onward("experiment", "set", "4", "--submitted")
    brief = task.onward("resume")
    assert "by oof (lower is better): #1 a" in brief
    assert "First by private lb: #2 b (private lb 5). The oof leader, #1, is 3 of 3 there" in brief
    assert "assumed" not in brief
    assert "one of --lower" in task.error("experiment", "objective", "oof", status=2)
