"""Waiting lists, after Wei, Jiang and Xu: forecast demand, tune the priority rule, say who is next."""
