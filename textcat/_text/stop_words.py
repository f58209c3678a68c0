"""English function words.

Content words stay off the list, however common: "interest", "bill" or "system" can decide a category.
"""

_ENGLISH = """
a about above across after afterwards again against all almost along already also although always am among
amongst an and another any anybody anyhow anyone anything anyway anywhere are aren around as at be became
because become becomes becoming been before behind being below beside besides between beyond both but by can
cannot could couldn d did didn do does doesn doing don done during each eg either else elsewhere enough etc
even ever every everybody everyone everything everywhere except few for from further furthermore had hadn has
hasn have haven having he hence her here hereby herein hers herself him himself his how however i ie if in
indeed instead into is isn it its itself just least less ll m many may me meanwhile might mine more moreover
most mostly much must my myself namely neither never nevertheless no nobody none nor not nothing now nowhere
of off often on once one only onto or other others otherwise ought our ours ourselves out over own per perhaps
quite rather re s same seem seemed seeming seems several shall she should shouldn since so some somebody
somehow someone something sometimes somewhat somewhere still such t than that the their theirs them themselves
then there thereafter thereby therefore therein these they this those though through throughout thus to
together too toward towards under unless until up upon us ve very via was wasn we were weren what whatever
when whenever where whereas whereby wherein wherever whether which whichever while who whoever whom whose why
will with within without would wouldn yet you your yours yourself yourselves
"""
ENGLISH = frozenset(_ENGLISH.split())
