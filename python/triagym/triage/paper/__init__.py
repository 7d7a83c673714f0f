"""The model of Park and Cho (2023): labelled casualties, beds, blood, and ambulances that make one trip."""
