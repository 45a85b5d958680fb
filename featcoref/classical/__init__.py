"""The feature-based resolvers."""
