"""Time series: their times, their calendar, and the window of past values before each step."""

from engine.data.series.plain import past_name, past_names, time_column, time_order, with_past

__all__ = ["past_name", "past_names", "time_column", "time_order", "with_past"]
