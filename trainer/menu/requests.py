"""The words that people put around what they ask for."""

import random

from trainer.menu.examples import plain

_OPENINGS = (
    "please,can you,could you,would you,will you,can i,could i,may i,should i,do i,did i,am i,"
    "is it possible to,"
    "how do i,how can i,how to,where is,where can i,what is,what's,what are,which,why is,when is,is there,"
    "i want,i need,i want to,i need to,i'd like,i would like to,i have to,i'm trying to,i am looking for,"
    "i was wondering,i think,do you know,tell me,let me know,show me,give me,help me,let's,hey"
)
_LINKS = ",,,,my,my,the,a,an,some,this,that,our,about,if,get,see,have,be,for,with"
_ENDINGS = ",,,,,,,please,for me,now,right now,is,has been,on it,at all,again"

_JOINING = "and or of in on at from by as it its not no so was were does how much many who your up out"

FRAME_WORDS = frozenset(plain(" ".join([_OPENINGS, _LINKS, _ENDINGS, _JOINING])).split())


def as_request(text: str, rng: random.Random) -> str:
    opening, link, ending = (rng.choice(choices.split(",")) for choices in (_OPENINGS, _LINKS, _ENDINGS))
    return plain(f"{opening} {link} {text} {ending}")
