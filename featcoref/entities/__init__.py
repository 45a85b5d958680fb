"""Who is who: names, quotations and their speakers, and chains that each hold one entity."""
