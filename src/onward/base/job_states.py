"""The states of a job."""

QUEUED, RUNNING = LIVE = "queued", "running"
ENDED, FAILED, CANCELLED, DIED = OVER = "ended", "failed", "cancelled", "died"
UNKNOWN = "cannot tell"
