/* The ranker's numbers, as docs/ranking.md explains them. After a change, run
 * `scripts/bench recall` and judge all of its sets together. */
#ifndef MP_WEIGHTS_H
#define MP_WEIGHTS_H

/* BM25's k1 and b. */
#define MP_SATURATION 1.2F
#define MP_LENGTH_EFFECT 0.75F

#define MP_OPTIONAL_TERM_WEIGHT 0.4F
#define MP_RELATED_TERM_WEIGHT 0.35F

/* How much of a word's worth its variants have. See variants.h. */
#define MP_FORM_SHARE 0.9F
#define MP_TYPO_SHARE 0.6F
#define MP_COMPOUND_SHARE 0.6F
#define MP_PART_SHARE 0.4F

/* What a turn lends to the turns around it. The bounds in block_max.h need each to be at most 1. */
#define MP_LEND_TO_ANSWER 0.7F
#define MP_LEND_TO_NEXT 0.2F
#define MP_LEND_TO_SECOND_NEXT 0.3F
#define MP_LEND_TO_PREVIOUS 0.2F
#define MP_LEND_TO_SECOND_PREVIOUS 0.2F

/* Within a long memory. See best_passage.h. */
#define MP_SENTENCE_WEIGHT 0.75F
#define MP_LEND_OF_HEADING 0.5F
#define MP_LEND_IN_PASSAGE 0.15F
#define MP_LEND_ACROSS_PASSAGES 0.05F

#define MP_EPISODE_BOOST 0.5F

#define MP_PERIOD_FLOOR 0.2F
#define MP_PERIOD_BOOST 1.5F
#define MP_PERIOD_FADE_DAYS 3.0F

#define MP_NAMED_SPEAKER_FACTOR 2.0F
#define MP_TELLS_TIME_FACTOR 1.5F
#define MP_QUESTION_FACTOR 0.9F
#define MP_OPENER_FACTOR 1.15F

/* Of two facts with the same words of a question, one that is this much newer comes first, if it
 * scores at least this share of the other. With none of the words, it must score nearly as well. */
#define MP_MUCH_NEWER_DAYS 30
#define MP_ALIKE_BY_WORDS 0.5
#define MP_ALIKE_BY_MEANING 0.85

/* A valence of 1 or -1 moves a score by this share. Judge it with `scripts/bench feedback`. */
#define MP_FEEDBACK_EFFECT 0.2

/* A search follows no lighter edge between concepts. */
#define MP_WEAKEST_LINK 0.05

/* See docs/meaning.md. */
#define MP_MEANING_WEIGHT 0.9F
#define MP_ENOUGH_WORDS 0.7F
#define MP_LEAST_TRUST 0.1F
#define MP_MEANING_OF_PREVIOUS 0.2F
#define MP_MEANING_OF_NEXT 0.3F
#define MP_WEAK_CLOSENESS 0.25F
#define MP_HIGHEST_BACKGROUND 0.85F
#define MP_SENTENCE_CANDIDATES 128
#define MP_SENTENCE_SHARE 0.5F
#define MP_PASSAGE_SHARE 0.7F

#endif
