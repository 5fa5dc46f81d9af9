"""The one training job: plan, fit, choose, export, judge, sign, report."""
