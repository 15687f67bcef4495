models:
  - name: dim_date
    description: "Grain: one row per day, from the lake's first month to its last."
    data_tests:
      - grain:
          name: dim_date_grain
          arguments:
            columns: [flight_date]

unit_tests:
  - name: thanksgiving_is_the_fourth_thursday_of_five
    model: dim_date
    given:
      - input: source('lake', 'dimension_members')
        rows:
          - {last_date: 2018-11-15}
    expect:
      format: csv
      rows: |
        day_of_month,holiday,days_from_holiday
        1,,
        2,,
        3,,
        4,,
        5,,
        6,,
        7,,
        8,,-3
        9,,-2
        10,,-1
        11,Veterans Day,0
        12,,1
        13,,2
        14,,3
        15,,
        16,,
        17,,
        18,,
        19,,-3
        20,,-2
        21,,-1
        22,Thanksgiving,0
        23,,1
        24,,2
        25,,3
        26,,
        27,,
        28,,
        29,,
        30,,

  - name: december_sees_thanksgiving_and_the_new_year
    model: dim_date
    given:
      - input: source('lake', 'dimension_members')
        rows:
          - {last_date: 2013-12-02}
    expect:
      format: csv
      rows: |
        day_of_month,holiday,days_from_holiday
        1,,3
        2,,
        3,,
        4,,
        5,,
        6,,
        7,,
        8,,
        9,,
        10,,
        11,,
        12,,
        13,,
        14,,
        15,,
        16,,
        17,,
        18,,
        19,,
        20,,
        21,,
        22,,-3
        23,,-2
        24,,-1
        25,Christmas Day,0
        26,,1
        27,,2
        28,,3
        29,,-3
        30,,-2
        31,,-1
