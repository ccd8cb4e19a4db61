/lab/stage early
