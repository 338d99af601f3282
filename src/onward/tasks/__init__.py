"""A task's life: choosing it, changing it, and gathering what is known of it."""
