"""Stage 2: the pretrained encoder, which turns windows of subwords into token vectors."""
