"""Common Italian words whose stress or vowel the rules would get wrong.

A grave accent is open, and an acute is closed. A hyphen stands for each of the endings o, a, i and e.
"""

ENTRIES = (
    # Stressed on the third syllable from the end.
    "àbil- àbit- àcid- aère- àgil- àgit- àlber- àmbit- anàlisi ànatr- àngel- ànim- antìcip- appòsit- àquil- àrab- "
    "àrbitr- àre- àsin- àttim- automòbil- àvid- bàrbar- brìvid- cadàver- càlibr- càlic- càmer- càndid- cànon- càpita "
    "caràtter- càrcer- càttedr- cèlebr- cèllul- céner- chiàcchier- cìnema clàusol- còdic- còmod- cómpiere cómpit- "
    "còmplic- comùnic- consìder- contemporàne- contìnu- crédit- créscit- crìmin- crònac- débit- débol- dècim- dèdic- "
    "depòsit- desìder- detèrmin- diàgnosi dibàttit- diffìcil- diméntic- distìnguere dòcil- dódici dòllar- dòmin- "
    "dùbit- eccètera elicòtter- elìmin- ènfasi èpoc- esàmin- esèrcit- èsit- èsseri èster- estràne- èttar- èuro èvit- "
    "fàcil- fàrmac- fàscino fégat- fémmin- fenòmen- fèrtil- fèstival fiammìfer- fòrbic- fòrmul- fòssil- fràgil- "
    "frigorìfer- fùlmin- gàmber- gèner- gióvan- giùdic- gómit- gratùit- idrògen- immàgin- immòbil- ìmpet- ìncub- "
    "ìndic- indivìdu- insòlit- ìnternet intèrpret- ìntim- inùtil- ipòtes- làcrim- làmpad- làure- legìttim- lètter- "
    "lìber- lìgur- lìmit- lìmpid- lìne- lìquid- lìtig- lùcid- màcchin- mammìfer- màndorl- màrgin- marìttim- màrtir- "
    "màscher- mediterràne- mèrit- metàfor- mèteo mètod- mìnim- mìssil- mòbil- mòdul- mònac- mòrbid- nàscit- nàvig- "
    "nòbil- nòmin- nùcle- nùmer- òasi òbblig- òccup- ocèan- olimpìad- òper- òrdin- òrgan- òspit- ossìgen- òttim- "
    "pàllid- parèntesi pàrroc- partécip- pècor- pèrdit- perìod- pètal- pèttin- pòllic- pólver- portàtil- pòver- "
    "preòccup- prèsid- prèstit- prìncip- pròfug- proièttil- propòsit- pròvoc- qualsìasi quattórdici quìndici ràpid- "
    "rècit- recùper- rèddit- rìgid- rinàscit- rìpid- sàbat- sàndal- satèllit- sàtir- scàndal- sciòper- sédici séguito "
    "sémplic- sèttim- sìmil- sìndac- sìndrom- sìntes- sìntom- sòlid- sòlit- spìrit- splèndid- spontàne- stèril- "
    "stòmac- stùpid- sùbit- sùddit- sùper sùper- sùscit- svìzzer- telecàmer- temporàne- tèner- tèrmin- tèsser- "
    "tièpid- tìmid- tràmit- trànsit- trédici tùnnel ùltim- ùmid- ùmil- ùndici uòmini ùtil- vàlid- védov- véndit- "
    "vérgin- vèrtic- véscov- vìdeo vìgil- vìper- vìsit- vìttim- zìngar- zùccher- "
    # Forms of verbs.
    "àbbiano aiùtami ascóltami càmbiano comìnciano crèano crédimi dàmmelo dièdero dìmmelo ébbero èccoci èccola èccolo "
    "èccomi èrano fàcciano fécero fùrono guàrdami làsciami làsciano màngiano sàppiano scùsami sèppero sìano stèttero "
    "stìano stùdiano vénnero viàggiano vìdero vògliano vòllero "
    # Names.
    "bèrgamo brìndisi càgliari cànada césare dàvide èlena gènova giàcomo màntova mòdena nàpoli pàdova pàol- rìmini "
    "stéfano tàranto vèneto "
    # Stressed on the last syllable but one, against the look of the ending.
    "abbandón- accadére africàn- aiùt- americàn- amìc- antìc- appartenére assemblè- atmosfèr- augùr- avére baccàn- "
    "baùl- benedìc- cadére capitàn- cocaìna consiglièr- consól- contenére convèrs- cornìc- cugìn- dispiacére divàn- "
    "divèrs- dovére egoìst- enrìc- eroìn- europè- fatìc- federìc- felìc- formìc- germàn- giacére godére idè- impèr- "
    "infelìc- ingegnèr- intér- invàno leggèr- lontàn- mantenére marèa messicàn- metropolitàn- milàno ministèr- "
    "mistèr- montàn- musè- napoletàn- narìc- nemìc- nicòla ombelìc- ortìc- ottenére paesàn- pagàn- parére paròl- "
    "patrón- paùr- perdón- persuadére piacére pistòl- platèa possedére potére prevedére primavèr- proteìn- provvedére "
    "radìc- repubblicàn- rimanére ritenére rivedére romàn- rubrìc- sapére sedére sevèr- sincèr- sostenére sovràn- "
    "spagnòl- sultàn- tacére temére tenére toscàn- trattenére trofè- umàn- univèrs- urbàn- usignòl- valére vaticàn- "
    "vedére vernìc- veteràn- villàn- volére vulcàn- "
    # With a stressed i before the last vowel.
    "addìo agenzìa agenzìe allegrìa armonìa avvìo bugìa bugìe bulgarìa categorìa categorìe chirurgìa compagnìa "
    "compagnìe corsìa cortesìa energìa energìe epidemìa fantasìa fantasìe farmacìa fattorìa ferrovìa ferrovìe follìa "
    "garanzìa garanzìe gelosìa giurìa ingegnerìa invìo ipocrisìa ironìa librerìa lombardìa lucìa magìa malattìa "
    "malattìe malinconìa manìa marìa melodìa mormorìo nostalgìa ossìa pandemìa pavìa pazzìa pendìo periferìa poesìa "
    "poesìe polizìa pulizìa pulizìe rinvìo romanìa ronzìo scrivanìa strategìa strategìe teorìa teorìe trattorìa "
    "tunisìa turchìa tuttavìa ungherìa "
    # And without one.
    "artèria artèrie matèria matèrie "
    # An open e.
    "accèss- accètt- adèsso aspètt- bèl bèn bène brèv- collèg- complèss- complèt- concètt- concrèt- congrèss- crèm- "
    "dicèmbre diètro ècco èra èri èro esprèss- èssere estrèm- grèc- indiètro ingrèss- interèss- lèggere lètt- mètr- "
    "mèzz- novèmbre pèzz- poèm- poèt- prèg- prèsso prèzz- problèm- procèss- progrèss- ricètt- ripèt- scèn- schèm- "
    "sède sèdi sèss- sètte settèmbre sistèm- spèr- succèss- suprèm- tèm- trèn- zèro "
    # A closed e.
    "amméttere capéll- cérc- crédere créscere dégli déi dél déll- déntro doménic- éntr- éss- férm- frétt- méntre "
    "méttere négli néi néll- orécchi- perméttere pésc- prométtere quégli quéi quél quéll- quést- ricérc- ricévere "
    "scénd- scéndere schérz- sémbr- sméttere stéll- stéss- strétt- trénta vénd- véndere vénti vérd- "
    # An open o.
    "accòrg- bòsc- colònn- còre còro còs- dònn- giòc- mòd- nònn- nòve òggi òro piòggia pòc- pròv- qualcòsa raccòlt- "
    "ripòs- ròs- sòld- spòs- tesòr- tòlt- tòn- tròv- vòlt- zòn- "
    # A closed o.
    "agósto bócc- cipóll- cód- compóst- conóscere córrere córt- dópo dóppi dóppi- espóst- fórm- fóss- fóssero gócce "
    "góccia gól- móglie mósca móstr- nascóst- nipót- nói oppóst- ottóbre pólli póllo pósti pósto prodótt- propóst- "
    "rispóst- rómpere róss- rótt- sól- sópra sórd- sótto tócc- vói vól- vót- "
).split()
