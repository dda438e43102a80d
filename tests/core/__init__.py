"""Tests of what the functions compute, through every interface."""
