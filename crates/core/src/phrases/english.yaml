# What Moot listens for in English. docs/phrases.md explains the keys.

examples:
  - { say: I label this X, does: "confirms X; also mark, call or rate" }
  - { say: I go with X, does: confirms X; also choose or pick }
  - { say: My answer is X, does: confirms X }
  - { say: Final answer X, does: confirms X }
  - { say: "No wait, X", does: corrects what you just confirmed }
  - { say: Scratch that, does: withdraws your last answer }
  - { say: Next item, does: goes on to the next item }
# A negated sentence is among these, or the recogniser would lean to hearing "won't" as "will".
priming:
  ["I label this, um, X.", I won't mark it as X., I'm gonna go with X., Scratch that., I'll pick X., "No wait, X.",
   Change that to X., My answer is X., That's my final answer., Next item.]

# Words, and endings (those with a leading space), that are spelt out before anything is matched.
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
  "'s": " is"
  "let's": let us
  gonna: going to
  gotta: have to
  imma: i will
  eye: i
  ok: okay
  "/": out of
  alright: all right
# What a recogniser writes for an answer. These count only as the last word of a sentence.
misheard: { won: one, to: two, too: two, for: four, fore: four, ate: eight, know: "no" }
numbers:
  [zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, fourteen, fifteen,
   sixteen, seventeen, eighteen, nineteen, twenty]
sounds: [um, umm, ummm, uhm, uh, uhh, er, err, erm, ah, ahh, eh, hm, hmm, hmmm, mm, mmm, mhm]

# A word in capitals is one of the parts below; ? makes it optional and * repeatable. X is the answer, Y is any
# other label, VARIABLE is a variable's id, PAUSE is any punctuation and FILLER is a misheard "um".
# ~ before a part lets it be misheard, which is safe only where it cannot give a first label.
confirmations:
  - i WILL* LABEL THIS AS* X
  - i WILL* LABEL THIS as? FILLER X
  - i WILL* CHOOSE PAUSE FILLER X
  - my ANSWER IS PAUSE FILLER X
  - FINAL_ANSWER IS? PAUSE FILLER X
  - i WILL* LABEL THIS FOR THE? VARIABLE AS* X
  - i WILL* LABEL THE? VARIABLE AS* X
  - PAUSE MISHEARD_I LABEL THIS AS* X
  - PAUSE MISHEARD_I CHOOSE AS* X
  - i WILL* LABEL_THIS AS* X
  - i WILL* CHOOSE AS* X
  - i WILL* CHANGE my ANSWER to AS* X
  - PAUSE CHANGE my ANSWER to AS* X
  - MY ANSWER FOR_THIS? IS AS* X
  - my ANSWER FOR THE? VARIABLE IS AS* X
  - my VARIABLE ANSWER IS AS* X
  - my ANSWER_IS AS* X
  - FINAL_ANSWER FOR_THIS? IS? AS* X
  - FINAL_ANSWER FOR THE? VARIABLE IS? AS* X
  - PAUSE finally answer X
  - X THAT_IS my? FINAL_ANSWER
  - X PAUSE FINAL_ANSWER PAUSE
  - PAUSE it is AS* X THAT_IS my? FINAL_ANSWER
# These two count only straight after a confirmation. In a retraction, X is the answer that was confirmed.
corrections:
  - OH* CORRECT AGAIN* AS* X
  - OH* CORRECT AGAIN* not Y PAUSE AGAIN* AS* X
  - OH* i WILL* CHANGE THIS to AS* X
  - and X FOR THE? VARIABLE
retractions:
  - OH* RETRACT
  - PAUSE OH* ~NO_WAIT PAUSE
  - PAUSE OH* ~SCRATCH PAUSE
  - OH* or MAYBE* Y
  - OH* no PAUSE not X
  - OH* i WILL* not WILL* LABEL THIS AS* X
  - OH* i WILL* not WILL* CHOOSE AS* X
withdrawals:
  - OH* SCRATCH
advances:
  - SO* GO_TO? next item THANKS*
namings:
  - FOR THE? VARIABLE

parts:
  WILL:
    [will, would, shall, am, have, have to, going to, just, still, now, then, also, definitely, actually, really,
     hereby, simply, finally, therefore, honestly, go ahead and, like, you know, do, gunna, gunner, gona, ganna, dinner,
     denner, going a]
  LABEL:
    [label, labels, labeled, labelled, labeling, labelling, lable, labor, able, mark, marked, marking, call, called,
     calling, rate, rated, rating, be labeling, be labelling, be marking, be calling, be rating, rank, grade, marc,
     mock]
  THIS:
    [this, it, that, this one, that one, this one here, this message, this text, this item, this comment, this post,
     this tweet, this review, this sentence, this email, this reply, this response, this article, this ticket,
     this answer, that message, the message, the text]
  # Where a recogniser runs two words together or loses one.
  LABEL_THIS: [market as, mark as, marked as, label as, labeled as, label is, rated a, rated an, rated as, rate as]
  # "Chosen" needs its "have", since "I chosen formal" is "I chose informal".
  CHOOSE:
    [choose, chose, have chosen, have just chosen, choosing, chews, pick, picked, picking, pic, kick, go with,
     going with, went with, gone with, be going with, be choosing, be picking]
  CHANGE: [change, changing]
  MISHEARD_I: [a, ai, aye, all, our, ill, aisle, isle, id]
  MY: [my, mine, mai, by]
  ANSWER: [answer, label, lable, rating, raking, ranking, final answer, final label, final rating]
  ANSWER_IS: [answers, answers is, final answers]
  FINAL_ANSWER: [final answer, final lancer, fine lancer, final anser]
  FOR: [for, on, as for, regarding]
  THE: [the, its]
  FOR_THIS: [here, now, then, for this, for this one, on this, on this one, for this item, for this message]
  IS: [is, was, will be, would be, is going to be, has to be, is still, is now, remains]
  THAT_IS: [that is, is, and that is, that will be, that would be, this is]
  AS:
    [as, as being, a, an, a solid, at, number, option, category, like, just, definitely, clearly, simply, actually,
     really, obviously, well, you know, i think, i guess, let me see, let us see]
  OH: [oh, oops, whoops, ugh, okay, actually, "no", nope, well, or]
  CORRECT:
    ["no", wait, sorry, actually, oops, i mean, i meant, i meant to say, make that, make it, change that to,
     change it to, correction, rather, scratch that, let me change that to, let us make that, i will make that,
     i will change that to, change that, no weight, know wait, know weight, now wait, no waits]
  AGAIN:
    ["no", wait, sorry, actually, i mean, i meant, make that, make it, change that to, change it to, it is, that is,
     let me, i meant to say, let us, i will, hold on, hang on]
  RETRACT:
    [no wait, wait no, actually no, no actually, no sorry, i take that back, i take it back, never mind, just kidding,
     make that, change that, i meant, or not, or maybe not, that is not my final answer, no that is wrong,
     no that is not right, no weight, know wait, know weight, now wait, sorry i mean]
  NO_WAIT: [no wait, no weight]
  MAYBE: [maybe, perhaps, possibly, is it, a]
  SCRATCH: [scratch that, strike that, scrap that]
  SO: [okay, all right, right, so, and, now, then, yeah, good, done, please]
  GO_TO:
    [on to the, onto the, go to the, go on to the, move on to the, move to the, moving on to the, moving to the,
     let us go to the, let us move on to the, let us move to the, let us go on to the, on to, onto, go to, move on to,
     moving on to]
  THANKS: [please, now, then, thanks, thank you]

answers:
  "yes": ["yes", "true"]
  "no": ["no", "false", nope]
  none: [none, none of them, none of these, none of those, none of the above]
  minus: [minus, negative]
  plus: [plus]
  and: [and, and also, as well as, plus, also]
  both: [both]
  out_of: [out of, stars out of]
  articles: [a, an]
  # What a recogniser writes for "um", "uh" or "as" before a label.
  fillers: [on, some, sum, i am, am, arm, hum, him, them, come, and, or, are, our, to, us, has]

guards:
  # Earlier in the phrase's clause, or within the phrase.
  negating:
    [not, never, no way, neither, nor, hardly, doubt, unsure, nobody, wrong to, would have, unlikely, no chance,
     no reason, anything but]
  # Straight before the phrase: these ask, or make it a guess or someone else's.
  asking:
    [should, shall, would, could, can, do, did, will, may, might, must, am, is, was, have, dare, why, how, what about,
     how about, how come, his, her, their, your, whose, its, have no, is no, expect, hope, bet, you think, they think,
     would think, what, wood]
  # Earlier in the phrase's sentence.
  supposing:
    [if, if so, unless, suppose, supposing, imagine, assume, assuming, pretend, whether, before, until, when, whenever,
     once i, in case, let us say, hypothetically, maybe, perhaps, possibly, otherwise, without, normally, usually,
     sometimes, ordinarily, typically, in general, earlier, previously, yesterday, last time, at first, initially,
     originally, every time, wonder, wondering, in that case, in which case, as long as, provided, had it, were it,
     had they, wish, either, for example, for instance, in theory, part of me, on one hand, on the one hand, chance,
     tempted, tomorrow, next time, had he, had she, had there, had this, were they, were he, were she, were this,
     were there, should they, should he, should she]
  quoting:
    [says, said, say, saying, writes, wrote, write, reads, asks, asked, replies, replied, told, tells, goes, quote,
     states, claims, according to, reading, the phrase, the words, was like, he is like, she is like, they are like,
     thinks, thought, starts with, begins with, ends with]
  # What lies between these two is quoted, however many sentences it has.
  quote_marks: [quote]
  unquote_marks: [end quote, end of quote, unquote, close quote]
  # Only a coder says these, so a phrase that holds one is not quoted once what was said has been reported.
  own: [label, labeling, labelling, final answer]
  # Straight before the phrase, these end the reach of a negating word.
  joining: [and]
  # Where one of these is negated, the doubt reaches a tentative phrase across a pause.
  doubting: [think, believe, say, sure, certain, convinced]
  # A supposing word within one of these reaches only to the end of its clause.
  conceding:
    [when i look, when i read, once i read, before i forget, even if, even when, even without, not sure if,
     not sure whether, not know if, not know whether, maybe a, maybe it is a bit]
  # These start the speaker's own assertion afresh, and end the reach of the words above.
  resuming:
    [so, but, therefore, anyway, regardless, either way, in any case, so yeah, so okay, so i think, so i guess,
     but yeah, but i think, but i guess, but now, end quote, end of quote, unquote, which is why, that is why,
     that said, that being said, having said that, like i said, as i said, i would say, i must say, i suppose,
     which means, no doubt, without a doubt, after reading, on reading, reading it again, reading this again,
     reading it back, on second thought, no wait, scratch that, reads like, reads as, writes like, thought about,
     goes on about, the thing is]
  # A sentence cannot end with these, so a full stop or comma after one is only the speaker drawing breath.
  unfinished:
    [if, unless, whether, supposing, assuming, let us say, now suppose, the, not think, not really think,
     not think that, not believe, not saying, would not say, not sure that, not mean, doubt that, message says,
     text says, post says, email says, review says, she says, he says, she writes, he writes, she said, he said,
     she wrote, he wrote, it reads, quote unquote, why would, why should, starts with, ends with]
  # A label's word within one of these is not the label.
  idioms:
    [this one, that one, just pick one, just choose one, one i, one that, one for, one they, one with, choose to,
     chose to, choosing to, one too, it too, this too, that too, neither here nor]
  # Straight after the label.
  wavering:
    [or, wait, hold on, hang on, maybe, perhaps, possibly, and a half, point, versus, ish, no let me, no i need,
     i mean maybe, not really, said no one, he says, she says, he said, she said, he writes, she writes, he wrote,
     she wrote, end quote, unquote]
  # Between the label and a second one, which leaves the choice open.
  listing: [and, a, an, and a, and an, and also]
  # A short sentence that starts with one of these, straight after a confirmation, is a misheard correction.
  amending: [make, change, changed, scratch, correction, sorry i am]
  # These show that a nearby label is only being weighed, and is not what is left of a misheard phrase.
  weighing:
    [could, might, may, would, was, were, than, over, instead, almost, nearly, close, borderline, bit more, less,
     nothing, barely, scarcely, far from, opposite, rest, others, last, next, for, one, though, but, also, seems,
     sounds, looks, feels, slightly, somewhat, little, kind of, sort of, pretends, pretending, trying, tries,
     fake, without]
  # Straight before a label, these make it part of their own clause.
  binding:
    [a, an, the, of, in, at, as, by, with, about, from, into, is, are, be, been, being, "no", any, too, very, so, more,
     most, bit, quite, pretty, really, only, just, it, i, my, his, her, their, its, non, un, im, ir, dis, anti, semi]
  # Later in the label's sentence, unless a reason comes first.
  conditioning:
    [if, unless, when, whenever, except, provided, assuming, suppose, imagine, as long as, depending, last time,
     earlier, yesterday, usually, normally, sometimes, too often, all the time, every time, most of the time, for most,
     on most, by mistake, by accident, for the last one, on the last one, for the previous, on the previous,
     for the next, on the next, tomorrow, next time, maybe not, perhaps not, not at all]
  # A sentence that starts with one of these finishes a condition in the sentence before.
  concluding: [then]
  explaining: [because, since, cause, as, given, even, although, though, due to, based on]
  # A phrase that holds one of these is taken back by a later objecting word, and by a recalling one on either side.
  tentative: [would, was, labeled, labelled, marked, called, rated, chose, picked, went]
  objecting: [but]
  recalling:
    [last one, previous, other one, first time, last week, before, ago, back then, otherwise, in another, with more,
     with less, with a, with no, in a, on a]
  # What may follow a label with no pause, besides a reason. Anything else makes it part of another phrase, as in
  # "polite people". After a list, only the words that open a clause may follow.
  opening:
    [i, it is, it, that is, there is, there are, they, this, so, okay, all right, yeah, yep, next, final answer, done,
     moving on, move on, on to, let us, please, sorry, actually, make, change, scratch, my, here, for this, on this,
     for sure, he, she, that one, that was]
  continuing:
    [and, but, then, now, too, overall, anyway, again, for, on, out of, stars, star, "no", not, with, in the end,
     after all, over, instead, rather than, definitely, obviously, all the way, the, honestly]
