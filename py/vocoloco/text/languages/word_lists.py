"""Words that more than one stage goes by."""

# Abbreviations that lead on to a name or an example, in the main European languages and Hindi.
# Others, such as "etc.", end a sentence before a capital.
TITLES = frozenset(
    "Mr Mrs Ms Mx Messrs Dr Prof Mt Ft Gen Capt Lt Sgt Col Maj Cpl Adm Cmdr Rev Hon Gov Sen Rep Pres Fr vs v cf viz "
    "e.g i.e E.g I.e Hr Frl Dipl Ing bzw ca vgl sog ggf evtl inkl zzgl bspw z.B d.h u.a v.a Mio Mrd MM Mme Mlle "
    "Mgr Pr Ste p.ex Sra Srta Sres Dra Dña Ud Uds Vd Lic Av Avda ej Profa Exmo Sig Sigg Dott Avv dhr mevr mw "
    "sig sigg dott avv sra srta EE dr prof mr drs ir bijv o.a mgr inż ul np tzw tzn m.in św např tzv bl.a f.eks "
    "t.ex hr "
    "Lieut MR MRS DR REV CAPT MESSRS ул им проф акад тов св напр т.е т.к κ π.χ डॉ प्रो".split()
)
# English words that a number or a Roman numeral follows.
DIVISIONS = (
    "Chapter Part Book Volume Act Scene Section Canto Episode Phase Stage Level Type Class Article War Bowl".split()
)
GERMAN_MONTHS = "Januar Jänner Februar März April Mai Juni Juli August September Oktober November Dezember".split()
