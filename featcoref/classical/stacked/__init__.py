"""The 2012 stacked mention-pair resolver. Start at ``system``, which follows the paper."""
