"""Freeze a release: the files that it saves, their scores, and its public interface."""
