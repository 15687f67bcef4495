select *
from (
    values
    ('carrier', 'Carrier', 'Within the airline''s control: crew, maintenance, loading, fuel.'),
    ('weather', 'Extreme weather', 'Weather bad enough to stop flying, such as a blizzard.'),
    ('nas', 'National Air System', 'Traffic control, congestion and lesser weather.'),
    ('security', 'Security', 'Evacuations, reboarding and long screening queues.'),
    ('late_aircraft', 'Late aircraft', 'The aircraft came in late from its previous flight.')
) as causes (cause, name, description)
