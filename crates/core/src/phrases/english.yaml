# What Moot listens for in English. Write words in lower case, without punctuation.

# Endings and words that are spelt out before anything is matched.
spellings:
  "can't": can not
  cannot: can not
  "won't": will not
  "n't": " not"
  "'ll": " will"
  "'d": " would"
  "'m": " am"
  "'ve": " have"
  "'re": " are"
  "it's": it is
  "that's": that is
  "answer's": answer is
  "label's": label is
  "rating's": rating is
  "let's": let us
  gonna: going to
  eye: i
numbers: [zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve]
sounds: [um, umm, uhm, uh, uhh, er, err, erm, ah, eh, hm, hmm, hmmm, mm, mmm]

# A word in capitals is one of the parts below; ? makes it optional and * repeatable. X is the label.
confirmations:
  - i WILL* LABEL THIS AS* X
  - i WILL* CHOOSE AS* X
  - MY ANSWER FOR_THIS? IS AS* X
  - FINAL_ANSWER FOR_THIS? IS? AS* X
  - X THAT_IS my? FINAL_ANSWER
# These count only straight after a confirmation.
corrections:
  - OH* CORRECT AGAIN* AS* X
retractions:
  - OH* RETRACT
withdrawals:
  - SCRATCH

parts:
  WILL:
    [will, would, shall, am, have, going to, just, still, now, also, definitely, actually, really, hereby, go ahead and]
  LABEL:
    [label, labels, labeled, labelled, labeling, labelling, lable, mark, marked, marking, call, called, calling, rate,
     rated, rating, be labeling, be labelling, be marking, be calling, be rating]
  THIS:
    [this, it, that, this one, that one, this message, this text, this item, this comment, this post, this tweet,
     this review, this sentence, this email, that message]
  CHOOSE:
    [choose, chose, chosen, choosing, pick, picked, picking, go with, going with, went with, gone with, be going with,
     be choosing, be picking]
  MY: [my]
  ANSWER: [answer, label, rating, final answer, final label, final rating]
  FINAL_ANSWER: [final answer]
  FOR_THIS: [here, for this, for this one, on this, on this one, then]
  IS: [is, was, will be, would be, is going to be, has to be, is still]
  THAT_IS: [that is, is, and that is, that will be, this is]
  AS: [as, a, an, like, just, definitely, clearly, simply, actually, really, well, you know]
  OH: [oh, oops, okay, ok, actually, no, well, or]
  CORRECT:
    [no wait, wait, sorry, i mean, i meant, make that, make it, change that to, change it to, correction, rather,
     actually no, no actually, scratch that]
  AGAIN:
    [no, wait, sorry, actually, i mean, i meant, make that, make it, change that to, change it to, it is, that is, let me,
     let us, i will]
  RETRACT: [no wait, wait no, actually no, no actually, no no, no sorry, i take that back, never mind]
  SCRATCH: [scratch that, strike that]

guards:
  # Earlier in the phrase's clause.
  negating: [not, never, no way, neither, nor, hardly, doubt, unsure, nobody, wrong to]
  # Straight before the phrase.
  asking: [should, shall, would, could, can, do, did, will, may, might, must, am, is, have, dare, why, how, what about]
  # Earlier in the phrase's sentence.
  supposing:
    [if, unless, suppose, supposing, imagine, assume, assuming, pretend, whether, before, until, when, whenever, in case,
     let us say, hypothetically, maybe, perhaps, otherwise, without, normally, usually, sometimes, earlier, previously,
     yesterday, last time, at first, initially, originally, every time, wonder, wondering, in that case, as long as,
     provided, had it, were it, had they, wish, either]
  quoting:
    [says, said, say, saying, writes, wrote, write, reads, asks, asked, replies, replied, told, tells, goes, quote, states,
     claims, according to, reading]
  # These start the speaker's own assertion afresh, and end the reach of the words above.
  resuming: [so, but, therefore, anyway, end quote, unquote, which is why, that is why, that said, which means]
  # Straight after the label, and anywhere later in its sentence but for a reason.
  wavering: [or, wait, maybe, perhaps, and a half, point, versus, ish]
  conditioning: [if, unless, when, whenever, except, provided, assuming, only if, as long as, last time, earlier, yesterday]
  explaining: [because, since, cause, as, given, even, although, though]
  # A phrase that holds one of these is taken back by a later "but".
  tentative: [would, was, labeled, labelled, marked, called, rated, chose, picked, went]
  objecting: [but]
  # What may follow a label with no pause. Anything else makes it part of another phrase, as in "polite people".
  continuing:
    [because, since, cause, as, given, even, although, though, and, but, so, then, here, now, too, overall, anyway, again,
     for, on, out of, stars, star, i, it, that is, there is, they, this, okay, ok, yeah, yep, next, final answer, done,
     moving on, please, no, not, sorry, actually, make, change, scratch, my, with, in the end, after all]
