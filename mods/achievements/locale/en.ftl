help = list your achievements
earned = Achievement: { $title }!
next = Next: { $how } ({ $done }/{ $needs })
progress = { $title }: { $how } ({ $done }/{ $needs })

kills = Pest Control
    .how = beat { $needs } enemies
finds = Magpie
    .how = pick up { $needs } things
wounds = Only a Scratch
    .how = lose { $needs } hp
climbs = Upwardly Mobile
    .how = take the stairs
