"""Shaffer and Wang's methods, `sequential` and `lazy`, in which the model's own figure stands."""
